//! The mUF-tree and UF-Evolve, against the paper's figures and against a literal reading of its text.

mod literal;
mod paper;
mod random;
