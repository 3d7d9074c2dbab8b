"""A scene in, pixels or text out; and the screens that show them."""
