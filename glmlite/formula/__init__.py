"""R syntax to a tree, and the tree to ordered terms."""
