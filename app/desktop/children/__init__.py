"""What runs in the window's child processes. Nothing here may import Qt."""
