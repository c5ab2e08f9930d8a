"""Prior log-odds of being a term, which rank the candidates before any verdict."""
