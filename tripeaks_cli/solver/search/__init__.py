"""The search, for games with too many tableaux to sweep. docs/search.md has the proofs."""
