"""Wang and Ng's mUF-tree and UF-Evolve."""
