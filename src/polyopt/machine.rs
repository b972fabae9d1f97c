//! The processor that code is planned for. Nothing here looks at the one that compiles it.

use crate::llvm::Context;

#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub vector_bytes: u32,
    pub vector_registers: u32,
    /// The sizes of one core's data caches, in bytes.
    pub first_cache: u32,
    pub second_cache: u32,
    /// Whether a block may have several copies of a statement.
    pub may_unroll: bool,
}

/// The starts of the names of processors, with their first and second caches in KiB.
const CACHES: &[(&[&str], u32, u32)] = &[
    (&["znver5", "znver6"], 48, 1024),
    (&["znver4", "skylake-avx512", "cascadelake", "cooperlake", "x86-64-v4"], 32, 1024),
    (&["znver"], 32, 512),
    (
        &["sapphirerapids", "emeraldrapids", "graniterapids", "diamondrapids", "raptorlake"],
        48,
        2048,
    ),
    (&["meteorlake", "arrowlake", "lunarlake", "pantherlake"], 48, 2048),
    (&["icelake-server", "tigerlake", "alderlake"], 48, 1280),
    (&["icelake", "rocketlake"], 48, 512),
    (&["neoverse", "grace", "cortex-x"], 64, 1024),
    (&["apple"], 128, 4096),
];

const OTHER_CACHES: (u32, u32) = (32, 256);

impl Machine {
    pub fn of(cx: &Context) -> Machine {
        let function = cx.function();
        let cpu = function.attribute("target-cpu");
        let known = CACHES.iter().find(|row| row.0.iter().any(|name| cpu.starts_with(name)));
        let (first, second) = known.map_or(OTHER_CACHES, |row| (row.1, row.2));
        // LLVM prefers 256 bits on Intel's processors for the sake of ordinary code. Dense
        // arithmetic gains from the full width there too, unless the user has chosen.
        let is_wide =
            function.attribute("target-features").split(',').any(|each| each == "+avx512vl")
                && function.attribute("prefer-vector-width").is_empty();
        Machine {
            vector_bytes: if is_wide { 64 } else { cx.target().vector_bits() / 8 },
            vector_registers: cx.target().vector_registers(),
            first_cache: first << 10,
            second_cache: second << 10,
            may_unroll: true,
        }
    }
}
