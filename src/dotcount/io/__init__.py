"""Reading and writing pictures, labels and results."""
