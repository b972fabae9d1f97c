//! SSA construction for any number of variables at once.
//!
//! The caller declares each variable with the blocks that write it, replays its reads and writes
//! in the order that [`Ssa::in_order`] gives, and calls [`Ssa::finish`]. The control flow must not
//! change meanwhile.
//!
//! A variable's *sites* are the blocks that write it and the joins of their iterated dominance
//! frontier. A read takes its value from the nearest site above it in the dominator tree, found by
//! binary search. A join gets its phi only when a read, or another phi, arrives there. So no dead
//! phi is made, and no liveness is computed, which would cost variables times blocks.

mod tree;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::llvm::{Block, Context, Inst, Phi, Type, Value};
use tree::{Node, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(u32);

impl Variable {
    /// Variables are numbered from 0 as they are declared.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Ssa {
    tree: Tree,
    variables: Vec<State>,
    phis: Vec<(Variable, Phi)>,
    /// For each node, the last search for joins that reached it.
    visits: Vec<u32>,
    searches: u32,
}

struct State {
    ty: Type,
    /// Sorted by node.
    sites: SmallVec<[Site; 2]>,
    /// From each of these nodes to the next, the index of the nearest site that dominates them.
    nearest: SmallVec<[(Node, u32); 4]>,
    /// The joins that are deeper than this are among the sites. `None` until a read needs any.
    floor: Option<u32>,
}

#[derive(Clone, Copy)]
struct Site {
    node: Node,
    /// The index of the nearest site above it.
    above: u32,
    is_join: bool,
    /// The latest write so far, or else the phi.
    value: Option<Value>,
}

const NO_SITE: u32 = u32::MAX;
/// So few items in a block are found faster by comparing than by hashing.
const FEW_ITEMS: usize = 6;
/// A search for joins is worth a step of its own if it leaves out this many levels of the tree.
const MANY_LEVELS: u32 = 32;

impl Ssa {
    pub fn new(cx: &Context) -> Ssa {
        let tree = Tree::new(cx);
        Ssa { visits: vec![0; tree.len()], tree, variables: vec![], phis: vec![], searches: 0 }
    }

    /// Declares a variable that starts as `undef`. `writers` may repeat blocks, or name too many.
    pub fn declare(&mut self, ty: Type, writers: impl IntoIterator<Item = Block>) -> Variable {
        let nodes = writers.into_iter().filter_map(|block| self.tree.node(block));
        let site = |node| Site { node, above: NO_SITE, is_join: false, value: None };
        let mut sites = SmallVec::<[Site; 2]>::new();
        for node in nodes {
            if sites.last().is_none_or(|last| last.node != node) {
                sites.push(site(node));
            }
        }
        sites.sort_unstable_by_key(|site| site.node);
        sites.dedup_by_key(|site| site.node);
        self.variables.push(State { ty, sites, nearest: SmallVec::new(), floor: None });
        Variable(self.variables.len() as u32 - 1)
    }

    /// Sorts items by their instructions, each given with its block, so that each comes after those
    /// that dominate it. Those in unreachable blocks come last. At most two share an instruction.
    pub fn in_order<T: Copy>(&self, items: &[(Inst, Block, T)]) -> Vec<(Inst, Block, T)> {
        let rank = |block: Block| match self.tree.node(block) {
            Some(node) => u64::from(node),
            None => (self.tree.len() + block.number()) as u64,
        };
        let mut keys: Vec<u64> = (0..).zip(items).map(|(at, it)| rank(it.1) << 32 | at).collect();
        keys.sort_unstable();
        let mut sorted = Vec::with_capacity(items.len());
        let mut places = FxHashMap::<Inst, (u32, Option<u32>)>::default();
        for keys in keys.chunk_by(|one, next| one >> 32 == next >> 32) {
            let item = |key: u64| items[key as u32 as usize];
            let (mut instructions, end) =
                (item(keys[0]).1.instructions(), sorted.len() + keys.len());
            if let [only] = keys {
                sorted.push(item(*only));
                continue;
            }
            if keys.len() > FEW_ITEMS {
                places.reserve(keys.len());
                for &key in keys {
                    let known = places.entry(item(key).0).and_modify(|it| it.1 = Some(key as u32));
                    known.or_insert((key as u32, None));
                }
            }
            while sorted.len() < end {
                let inst = instructions.next().expect("each item is in its block");
                if keys.len() <= FEW_ITEMS {
                    sorted.extend(keys.iter().map(|&key| item(key)).filter(|it| it.0 == inst));
                } else if let Some((first, second)) = places.remove(&inst) {
                    sorted.push(items[first as usize]);
                    sorted.extend(second.map(|at| items[at as usize]));
                }
            }
        }
        sorted
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.tree.node(block).is_some()
    }

    /// Sets the variable from here on. `value` must not be replaced before [`Ssa::finish`].
    pub fn write(&mut self, variable: Variable, block: Block, value: Value) {
        let Some(node) = self.tree.node(block) else { return };
        let state = &mut self.variables[variable.index()];
        debug_assert!(value.ty() == state.ty, "`{value}` is no {}", state.ty);
        let index = state.sites.binary_search_by_key(&node, |site| site.node);
        state.sites[index.expect("the block was declared as a writer")].value = Some(value);
    }

    /// The variable's value after the writes so far in `block`. Poison in an unreachable one.
    pub fn read(&mut self, variable: Variable, block: Block) -> Value {
        let state = &self.variables[variable.index()];
        let Some(node) = self.tree.node(block) else { return state.ty.poison() };
        // Most variables are written once, above all their reads, or just before each.
        if let [Site { node: writer, value: Some(value), .. }] = state.sites[..]
            && (writer..self.tree.end(writer)).contains(&node)
        {
            return value;
        } else if let Ok(index) = state.sites.binary_search_by_key(&node, |site| site.node)
            && let Some(value) = state.sites[index].value
        {
            return value;
        }
        loop {
            if let Some(value) = self.look_up(variable, node) {
                return value;
            }
            let state = &self.variables[variable.index()];
            let Some(floor) = state.next_floor(&self.tree, node) else { return state.ty.undef() };
            self.add_joins(variable, floor);
        }
    }

    /// `None` if there is no value, or if it may depend on joins that are not yet known.
    fn look_up(&mut self, variable: Variable, node: Node) -> Option<Value> {
        let state = &mut self.variables[variable.index()];
        let floor = state.floor?;
        let after = state.nearest.partition_point(|&(from, _)| from <= node);
        let mut index = state.nearest.get(after.checked_sub(1)?)?.1;
        loop {
            let site = state.sites.get_mut(index as usize)?;
            if self.tree.depth(site.node) < floor {
                return None;
            } else if site.value.is_none() && site.is_join {
                let block = self.tree.block(site.node);
                let phi = block.add_phi(state.ty, block.predecessors().count());
                self.phis.push((variable, phi));
                site.value = Some(phi.value());
            }
            match site.value {
                None => index = site.above,
                value => return value,
            }
        }
    }

    fn add_joins(&mut self, variable: Variable, floor: u32) {
        let (tree, state) = (&mut self.tree, &mut self.variables[variable.index()]);
        state.floor = Some(floor);
        self.searches += 1;
        let known = state.sites.len();
        let mut next = 0;
        while let Some(&Site { node, .. }) = state.sites.get(next) {
            next += 1;
            if tree.depth(node) <= floor {
                continue;
            }
            tree.frontier(node, floor, self.searches, |join| {
                if std::mem::replace(&mut self.visits[join as usize], self.searches)
                    != self.searches
                {
                    let site = Site { node: join, above: NO_SITE, is_join: true, value: None };
                    match state.sites[..known].binary_search_by_key(&join, |site| site.node) {
                        Ok(index) => state.sites[index].is_join = true,
                        Err(_) => state.sites.push(site),
                    }
                }
            });
        }
        state.sites.sort_unstable_by_key(|site| site.node);
        state.index_sites(tree);
    }

    /// Completes the phis, and returns those that are needed. Variables can be declared anew after.
    pub fn finish(&mut self, cx: &Context) -> Vec<(Variable, Phi)> {
        let mut next = 0;
        while let Some(&(variable, phi)) = self.phis.get(next) {
            next += 1;
            for predecessor in phi.block().predecessors() {
                phi.add_incoming(self.read(variable, predecessor), predecessor);
            }
        }
        self.variables.clear();
        let mut phis = std::mem::take(&mut self.phis);
        let mut pending: Vec<Phi> = phis.iter().map(|&(_, phi)| phi).collect();
        while let Some(phi) = pending.pop() {
            if let Some(value) = self.only_input(phi) {
                pending.extend(phi.users().filter_map(|user| user.as_phi()));
                cx.replace(*phi, value);
            }
        }
        phis.retain(|(_, phi)| !phi.is_erased());
        phis
    }

    /// The value that a phi merely passes on. Beside `undef` that must not be poison.
    fn only_input(&self, phi: Phi) -> Option<Value> {
        if phi.is_erased() || !self.is_reachable(phi.block()) {
            return None;
        }
        let (mut only, mut has_undef) = (None, false);
        for (input, from) in phi.incoming().filter(|&(input, _)| input != phi.value()) {
            if input.is_undef_or_poison() {
                has_undef |= self.is_reachable(from);
            } else if *only.get_or_insert(input) != input {
                return None;
            }
        }
        let Some(value) = only else { return Some(phi.ty().undef()) };
        (!has_undef || value.is_zero() || value.as_i64().is_some()).then_some(value)
    }
}

impl State {
    /// How deep the joins must be for the next attempt to read at `node`: below the nearest write
    /// above it, then below the shallowest, which is enough for a block-scoped variable, then all.
    fn next_floor(&self, tree: &Tree, node: Node) -> Option<u32> {
        if self.floor == Some(0) {
            return None;
        }
        let depth = |site: &Site| tree.depth(site.node);
        let shallowest = self.sites.iter().map(depth).min().unwrap_or(0);
        let is_above = |site: &&Site| site.node < node && node < tree.end(site.node);
        Some(match self.floor {
            Some(floor) if floor > shallowest => shallowest,
            Some(_) => 0,
            None => {
                let nearest = self.sites.iter().rfind(is_above).map(depth);
                nearest.filter(|&depth| depth > shallowest + MANY_LEVELS).unwrap_or(shallowest)
            }
        })
    }

    /// Fills in `nearest` and each site's `above`.
    fn index_sites(&mut self, tree: &Tree) {
        self.nearest.clear();
        let mut open = NO_SITE;
        for index in 0..=self.sites.len() {
            let node = self.sites.get(index).map_or(Node::MAX, |site| site.node);
            while let Some(site) =
                self.sites.get(open as usize).filter(|s| tree.end(s.node) <= node)
            {
                open = site.above;
                self.nearest.push((tree.end(site.node), open));
            }
            if let Some(site) = self.sites.get_mut(index) {
                site.above = std::mem::replace(&mut open, index as u32);
                self.nearest.push((node, open));
            }
        }
    }
}
