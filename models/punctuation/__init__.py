"""Where sentences end, and which of them ask."""
