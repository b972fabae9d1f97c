//! The table of passes and analyses.

use super::entry::Entry;
use super::pipeline;
use crate::llvm::AnalysisEntry;

#[rustfmt::skip]
pub fn passes() -> Vec<Entry> {
    vec![
        // Address arithmetic.
        Entry::function::<crate::slsr::Slsr>(),
        Entry::function::<crate::slsr::WidenIndices>(),

        // Stack objects.
        Entry::function::<crate::sroa::Sroa>(),
        Entry::function::<crate::scalarrepl::ScalarRepl>(),

        // Induction variables.
        Entry::on_loops::<crate::indvars::IndVars>(),

        // Loop nests.
        Entry::function::<crate::scop::Require>(),
        Entry::function::<crate::scop::PrintText>(),
        Entry::function::<crate::scop::PrintJson>(),
        Entry::function::<crate::polyopt::Unswap>(),
        Entry::function::<crate::polyopt::PolyOpt>(),

        // After any that asks for it.
        pipeline::clean_up(),
    ]
}

pub fn analyses() -> Vec<AnalysisEntry> {
    vec![AnalysisEntry::of::<crate::scop::Scops>()]
}
