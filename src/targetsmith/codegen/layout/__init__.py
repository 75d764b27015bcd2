"""The order of blocks, their branches and their delay slots."""
