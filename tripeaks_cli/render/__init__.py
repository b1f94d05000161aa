"""Draw boards, games and answers as text, and boards as pictures."""
