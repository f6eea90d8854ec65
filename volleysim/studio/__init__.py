"""The studio: a local web page on which to change the rules and see the figures. It knows no game by name."""
