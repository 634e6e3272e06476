"""The few widgets from which every screen is made."""
