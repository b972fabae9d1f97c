//! Reorders, tiles and vectorises loop nests.

mod plan;
