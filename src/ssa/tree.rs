//! The dominator tree as flat tables, with dominance frontiers.

use std::cell::OnceCell;

use crate::llvm::{Block, Context};

/// A reachable block, numbered in the preorder of the dominator tree.
pub type Node = u32;

const NONE: u32 = u32::MAX;

pub struct Tree {
    /// By the block's own number.
    nodes: Vec<Node>,
    entries: Vec<Entry>,
    frontiers: OnceCell<Frontiers>,
}

struct Entry {
    block: Block,
    parent: Node,
    depth: u32,
    /// The node dominates those from itself up to, but without, this one.
    end: Node,
}

/// A linked list for each node, from the deepest member to the shallowest.
struct Frontiers {
    first: Vec<u32>,
    links: Vec<(Node, u32)>,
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
        Tree { nodes, entries, frontiers: OnceCell::new() }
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

    /// The joins where a node's dominance ends, the deepest first.
    pub fn frontier(&self, node: Node) -> impl Iterator<Item = Node> {
        let Frontiers { first, links } = self.frontiers.get_or_init(|| self.find_frontiers());
        let link = |index: u32| links.get(index as usize);
        std::iter::successors(link(first[node as usize]), move |each| link(each.1))
            .map(|each| each.0)
    }

    /// A join is in the frontier of each node from a predecessor up to the join's dominator.
    fn find_frontiers(&self) -> Frontiers {
        let (mut first, mut links) = (vec![NONE; self.len()], Vec::<(Node, u32)>::new());
        // The dominators of one frontier's members lie on one path, so this visits the shallowest
        // members first, and they end up last in the list.
        let mut joins: Vec<Node> = (1..self.len() as Node).collect();
        joins.sort_unstable_by_key(|&join| (self.entries[join as usize].parent, join));
        for join in joins {
            let Entry { block, parent, .. } = self.entries[join as usize];
            for mut node in block.predecessors().filter_map(|block| self.node(block)) {
                while node != parent {
                    let head = &mut first[node as usize];
                    if links.get(*head as usize).is_some_and(|link| link.0 == join) {
                        break;
                    }
                    links.push((join, *head));
                    *head = links.len() as u32 - 1;
                    node = self.entries[node as usize].parent;
                }
            }
        }
        Frontiers { first, links }
    }
}
