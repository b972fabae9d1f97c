//! The dominator tree as flat tables, with dominance frontiers.

use std::cmp::Reverse;

use crate::llvm::{Block, Context};

/// A reachable block, numbered in the preorder of the dominator tree.
pub type Node = u32;

const NONE: u32 = u32::MAX;

pub struct Tree {
    /// By the block's own number.
    nodes: Vec<Node>,
    entries: Vec<Entry>,
    frontiers: Option<Frontiers>,
}

struct Entry {
    block: Block,
    parent: Node,
    depth: u32,
    /// The node dominates those from itself up to, but without, this one.
    end: Node,
}

/// A linked list for each node, from the deepest member to the shallowest. Lists share their tails,
/// since in a nest of loops each has all the members of the next.
struct Frontiers {
    first: Vec<u32>,
    links: Vec<(Node, u32)>,
    /// For each link, the last search that passed it.
    visits: Vec<u32>,
}

impl Tree {
    pub fn new(cx: &Context) -> Tree {
        let function = cx.function();
        let entry = function.entry();
        let mut nodes = vec![NONE; function.block_number_limit()];
        nodes[entry.number()] = 0;
        let mut entries = Vec::with_capacity(nodes.len());
        entries.push(Entry { block: entry, parent: NONE, depth: 0, end: 1 });
        if entry.successors().len() > 0 {
            let dominators = cx.dominators();
            for block in dominators.preorder(entry).into_iter().skip(1) {
                let above = dominators.parent(block).expect("only the entry has no dominator");
                let (node, parent) = (entries.len() as Node, nodes[above.number()]);
                nodes[block.number()] = node;
                let depth = entries[parent as usize].depth + 1;
                entries.push(Entry { block, parent, depth, end: node + 1 });
            }
        }
        for node in (1..entries.len()).rev() {
            let Entry { parent, end, .. } = entries[node];
            entries[parent as usize].end = entries[parent as usize].end.max(end);
        }
        Tree { nodes, entries, frontiers: None }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// `None` for an unreachable block.
    pub fn node(&self, block: Block) -> Option<Node> {
        Some(self.nodes[block.number()]).filter(|&node| node != NONE)
    }

    pub fn block(&self, node: Node) -> Block {
        self.entries[node as usize].block
    }

    pub fn depth(&self, node: Node) -> u32 {
        self.entries[node as usize].depth
    }

    pub fn end(&self, node: Node) -> Node {
        self.entries[node as usize].end
    }

    /// Calls `found` with the joins deeper than `floor` where a node's dominance ends. It may leave
    /// out those that it has given in the same `search`, which must keep its floor.
    pub fn frontier(&mut self, node: Node, floor: u32, search: u32, mut found: impl FnMut(Node)) {
        let entries = &self.entries;
        let all = self.frontiers.get_or_insert_with(|| Frontiers::of(entries, &self.nodes));
        let mut at = all.first[node as usize];
        while let Some(&(join, next)) = all.links.get(at as usize)
            && entries[join as usize].depth > floor
            && std::mem::replace(&mut all.visits[at as usize], search) != search
        {
            found(join);
            at = next;
        }
    }
}

impl Frontiers {
    /// A node's frontier has its successors and its children's frontiers, less what it dominates.
    fn of(entries: &[Entry], nodes: &[Node]) -> Frontiers {
        let mut all = Frontiers { first: vec![NONE; entries.len()], links: vec![], visits: vec![] };
        all.links.reserve(entries.len());
        let depth = |node: Node| entries[node as usize].depth;
        let mut heads = vec![];
        for (node, entry) in entries.iter().enumerate().skip(1).rev() {
            heads.extend(entry.block.successors().map(|block| nodes[block.number()]));
            heads.retain(|&join| depth(join) <= entry.depth);
            heads.sort_unstable_by_key(|&join| Reverse((depth(join), join)));
            heads.dedup();
            let own = all.prepend(&mut heads, NONE);
            let mut list = all.merge(own, all.first[node], depth, &mut heads);
            all.first[node] = list;
            while let Some(&(join, next)) = all.links.get(list as usize)
                && depth(join) == entry.depth
            {
                list = next;
            }
            let parent = entry.parent as usize;
            all.first[parent] = all.merge(list, all.first[parent], depth, &mut heads);
        }
        all.visits = vec![0; all.links.len()];
        all
    }

    fn merge(
        &mut self,
        mut one: u32,
        mut other: u32,
        depth: impl Fn(Node) -> u32,
        heads: &mut Vec<Node>,
    ) -> u32 {
        while one != other && one != NONE && other != NONE {
            let [left, right] = [one, other].map(|at| self.links[at as usize]);
            let order = (depth(left.0), left.0).cmp(&(depth(right.0), right.0));
            heads.push(if order.is_ge() { left.0 } else { right.0 });
            one = if order.is_ge() { left.1 } else { one };
            other = if order.is_le() { right.1 } else { other };
        }
        self.prepend(heads, one.min(other))
    }

    fn prepend(&mut self, heads: &mut Vec<Node>, tail: u32) -> u32 {
        heads.drain(..).rev().fold(tail, |tail, join| {
            self.links.push((join, tail));
            self.links.len() as u32 - 1
        })
    }
}
