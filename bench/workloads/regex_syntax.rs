//! Parses regular expressions of several kinds, and takes the checksum of their normal forms.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

/// Each `@` becomes a number.
const KINDS: [(&str, &str); 4] = [
    ("literals", "alpha@|beta@gamma|delta|epsilon@|zeta(eta|theta)@"),
    ("classes", r"(?i-u)[a-f@][[:punct:]&&[^,-/]]\w\d[\x00-\x7f--[g-p@]]"),
    ("groups", r"(?x) (?<year>[0-9]{4}) - (?: (a|b+?)* c{1,@} )+ $ # note"),
    ("errors", "(first@|[a-z]+(second{@,}|third)"),
];

fn normalise(patterns: &[String]) -> u64 {
    let mut checksum = DefaultHasher::new();
    for pattern in patterns {
        match regex_syntax::parse(pattern) {
            Ok(tree) => tree.to_string().hash(&mut checksum),
            Err(error) => error.to_string().hash(&mut checksum),
        }
    }
    checksum.finish()
}

fn main() {
    for (name, kind) in KINDS {
        let patterns: Vec<_> = (1..500).map(|n| kind.replace('@', &n.to_string())).collect();
        for _ in 0..10 {
            let start = Instant::now();
            let checksum = normalise(&patterns);
            println!("{name} {:e} {checksum:x}", start.elapsed().as_secs_f64());
        }
    }
}
