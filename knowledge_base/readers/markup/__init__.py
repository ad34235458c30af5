"""What the HTML reader does to a page before it takes the text."""
