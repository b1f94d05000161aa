"""Text from a file, made safe to show."""


def printable(value: object, limit: int = 500) -> str:
    """`value` as one line, cut at `limit`, with control characters spelt out as in `\\x1b`."""
    text = str(value)
    if len(text) > limit:
        text = f"{text[:limit]}..."
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
