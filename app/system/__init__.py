"""The data folder, settings, downloads, progress and the doctor."""
