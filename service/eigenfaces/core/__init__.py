"""Arrays in, arrays out, and the plain types that every layer shares. No I/O."""
