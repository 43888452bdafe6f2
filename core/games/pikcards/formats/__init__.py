"""Card sets, deck lists and scenarios, as people write them."""
