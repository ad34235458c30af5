"""Libraries of articles: reading, storing and searching them."""
