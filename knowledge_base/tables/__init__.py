"""Tables as data: their cells, how those are read, and the queries over them."""
