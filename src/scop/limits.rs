//! How large a model may be, and how much work it may take. `docs/scops.md` lists these.

/// Instructions in one region.
pub const INSTRUCTIONS: usize = 4000;
/// Blocks in one region.
pub const BLOCKS: usize = 400;
/// Loops inside one another.
pub const DEPTH: usize = 10;
/// Outermost loops in one region.
pub const NESTS: usize = 8;
pub const STATEMENTS: usize = 48;
pub const ARRAYS: usize = 32;
pub const SCALARS: usize = 32;
pub const PARAMETERS: usize = 32;
/// Convex parts of one domain.
pub const PARTS: usize = 6;
/// Quotients of counters inside one another.
pub const QUOTIENTS: usize = 3;
/// How far a chain of operands is followed.
pub const RECURSION: usize = 100;
/// Steps of the prover for one attempt at a region. A step handles about one constraint.
pub const WORK: usize = 500_000;
/// Steps for all attempts in a function, and how many more each of its loops brings.
pub const FUNCTION_WORK: (usize, usize) = (2 * WORK, 10_000);
