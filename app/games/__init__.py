"""The paper's two games: ALFWorld and WebShop."""
