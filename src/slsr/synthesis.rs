//! Proposes code for the members of a family.
//!
//! A proposal has no flags and depends only on the atoms of its polynomial, so it is poison only
//! where the instruction that it replaces was.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bases::{Link, shorten};
use super::cone::Cone;
use super::graph::{Expr, Graph, Node, NodeId, Operation};
use super::order::{Order, Position};
use super::polynomial::{Polynomial, wrap};
use super::rows::Rows;
use crate::llvm::Type;

/// How to compute the row from which the others are reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The first row, as the program computes it.
    AsWritten,
    /// The first row, factored afresh.
    Factored,
    /// The row with the fewest terms, factored afresh.
    Centre,
}

/// One of the ways to compute a family. The cost model picks among them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Strategy {
    pub origin: Origin,
    /// Whether each row includes its members' least constant, or all have the origin's.
    pub carries_constants: bool,
    /// See [`shorten`].
    pub fan: usize,
}

/// Proposed nodes, by what they compute.
pub type Proposals = FxHashMap<Operation, NodeId>;

/// A proposal for a whole family.
#[derive(Default)]
pub struct Code {
    /// One for each member.
    pub nodes: Vec<NodeId>,
    pub made: Proposals,
    /// The program's nodes that serve as they are, flags and all, because they are never poison.
    pub kept: FxHashSet<NodeId>,
    /// How many rows have a basis that the program needs only later.
    pub backward_steps: usize,
}

pub struct Synthesis<'a> {
    graph: &'a mut Graph,
    order: &'a Order<'a>,
    cone: &'a Cone,
    /// What has been chosen for other families.
    chosen: &'a Proposals,
    made: Proposals,
    kept: FxHashSet<NodeId>,
    /// Only instructions before this can be operands.
    place: Position,
}

impl<'a> Synthesis<'a> {
    pub fn new(
        graph: &'a mut Graph,
        order: &'a Order,
        cone: &'a Cone,
        chosen: &'a Proposals,
    ) -> Self {
        let (made, kept) = Default::default();
        Self { graph, order, cone, chosen, made, kept, place: Position::ENTRY }
    }

    pub fn run(mut self, rows: &Rows, strategy: Strategy, max_chain: usize) -> Code {
        let origin = if strategy.origin == Origin::Centre { rows.simplest() } else { 0 };
        let links = shorten(&rows.neighbours.link(origin), &rows.sums, strategy.fan, max_chain);
        let places = self.places(rows, &links);

        // The node of each row, and the constant that it includes.
        let mut built = vec![(rows.members[0].node, 0); rows.sums.len()];
        for &Link { row, basis } in &links {
            self.place = places[row];
            let first = rows.members[rows.first_members[row]].node;
            let carried = strategy.carries_constants.then_some(rows.least_constants[row]);
            let (node, constant) = match basis {
                Some(basis) => {
                    let (node, inherited) = built[basis];
                    let constant = carried.unwrap_or(inherited);
                    let step = rows.sums[row].minus(&rows.sums[basis]);
                    (
                        self.add(node, &step.with_constant(constant.wrapping_sub(inherited))),
                        constant,
                    )
                }
                None if strategy.origin == Origin::AsWritten => self.as_written(first, carried),
                None => {
                    let constant = carried.unwrap_or(0);
                    (self.factored(&rows.sums[row].with_constant(constant)), constant)
                }
            };
            built[row] = (self.unless_same(node, first), constant);
        }

        let nodes = rows.members.iter().map(|it| self.member(it.node, built[it.row])).collect();
        let backward_steps = links.iter().filter(|link| link.basis > Some(link.row)).count();
        Code { nodes, made: self.made, kept: self.kept, backward_steps }
    }

    /// The row of `member`, by the program's own operations, and the constant that it includes.
    fn as_written(&mut self, member: NodeId, carried: Option<i128>) -> (NodeId, i128) {
        let core = self.graph.peel_constant(member).0;
        let own = self.graph.polynomial(core).constant();
        let is_first = self.graph.position(member) == self.place;
        let node = if is_first && self.order.inst(self.place).poison_is_ub() {
            self.kept.extend([member, core]);
            core
        } else {
            self.copy(core)
        };
        let constant = carried.unwrap_or(own);
        (self.plus(node, constant.wrapping_sub(own)), constant)
    }

    fn member(&mut self, member: NodeId, (row, included): (NodeId, i128)) -> NodeId {
        if self.kept.contains(&member) {
            return member;
        }
        self.place = self.graph.position(member);
        let node = self.plus(row, self.graph.polynomial(member).constant().wrapping_sub(included));
        // A row that was placed further up serves other rows too, so it takes over from its member.
        if node == row { node } else { self.unless_same(node, member) }
    }

    /// Where each row is needed: before its members, and before the rows that it is the basis of.
    fn places(&self, rows: &Rows, links: &[Link]) -> Vec<Position> {
        let mut places = rows.heads.clone();
        for link in links.iter().rev() {
            if let Some(basis) = link.basis {
                places[basis] = self.order.meet(places[basis], places[link.row]);
            }
        }
        places
    }

    /// Gives `member` if it is here and already does what `node` proposes.
    fn unless_same(&self, node: NodeId, member: NodeId) -> NodeId {
        let is_same = self.graph[node].position.is_none()
            && self.graph[member].position == Some(self.place)
            && self.cone.is_reusable(member)
            && self.graph[node].operation() == self.graph[member].operation();
        if is_same { member } else { node }
    }

    /// Finds or makes a node.
    fn make(&mut self, expr: Expr, ty: Type, bits: u32) -> NodeId {
        let operation = Operation::new(expr, ty);
        self.find(operation).unwrap_or_else(|| {
            let node = self.graph.add(Node { expr: operation.expr, ty, bits, position: None });
            self.made.insert(operation, node);
            node
        })
    }

    fn find(&self, operation: Operation) -> Option<NodeId> {
        let is_available = |&node: &NodeId| {
            let position = self.graph[node].position;
            position.is_none_or(|it| it != self.place && self.order.dominates(it, self.place))
        };
        let proposed = self.made.get(&operation).or_else(|| self.chosen.get(&operation));
        proposed.copied().or_else(|| self.cone.find(operation).filter(is_available))
    }

    /// Finds or makes a node with the type of `like`.
    fn make_like(&mut self, like: NodeId, expr: Expr) -> NodeId {
        self.make(expr, self.graph[like].ty, self.graph[like].bits)
    }

    /// The operations of one of the program's nodes, with its casts applied to the atoms.
    fn copy(&mut self, node: NodeId) -> NodeId {
        match (self.graph[node].expr, self.graph.meaning(node).distributed) {
            (_, Some(distributed)) => self.copy(distributed),
            (Expr::Atom(_) | Expr::Number(_), _) => node,
            (cast @ Expr::Cast(..), _) => self.make_like(node, cast),
            (expr, _) => {
                let expr = expr.map_operands(|operand| self.copy(operand));
                self.make_like(node, expr)
            }
        }
    }

    fn plus(&mut self, node: NodeId, number: i128) -> NodeId {
        match wrap(number, self.graph[node].bits) {
            0 => node,
            number => self.make_like(node, Expr::Plus(node, number)),
        }
    }

    fn times(&mut self, node: NodeId, number: i128) -> NodeId {
        let number = wrap(number, self.graph[node].bits);
        // Addressing modes scale `28*s` to `56*s` for nothing.
        let scaled = |scale: i128| {
            let part = Operation::new(Expr::Times(node, number / scale), self.graph[node].ty);
            let is_product = number % scale == 0 && !number.unsigned_abs().is_power_of_two();
            Some(Expr::Times(self.find(part).filter(|_| is_product)?, scale))
        };
        match [2, 4, 8].into_iter().find_map(scaled) {
            _ if number == 1 => node,
            found => self.make_like(node, found.unwrap_or(Expr::Times(node, number))),
        }
    }

    /// `node + sum`.
    fn add(&mut self, node: NodeId, sum: &Polynomial) -> NodeId {
        if sum.terms().is_empty() {
            self.plus(node, sum.constant())
        } else if sum.is_negative() {
            let negated = self.value(&sum.scaled(-1));
            self.make_like(node, Expr::Sub(node, negated))
        } else {
            let value = self.value(sum);
            self.make_like(node, Expr::Add(node, value))
        }
    }

    /// An integer with at least one term, in the way that the program computes it, if it does.
    fn value(&mut self, sum: &Polynomial) -> NodeId {
        match self.cone.find_value(sum) {
            Some(node) if !matches!(self.graph[node].expr, Expr::Times(..)) => self.copy(node),
            _ => self.factored(sum),
        }
    }

    /// An integer or an address with at least one term, by Horner's rule.
    fn factored(&mut self, sum: &Polynomial) -> NodeId {
        if let Some(base) = sum.atoms().into_iter().find(|&atom| self.graph[atom].ty.is_pointer()) {
            let offset = sum.divide(base).1;
            let address = self.add(base, &offset.with_constant(0));
            return self.plus(address, offset.constant());
        }
        let (content, primitive) = sum.factor_content();
        if content != 1 {
            let value = self.value(&primitive);
            return self.times(value, content);
        }
        if sum.constant() != 0 {
            let value = self.value(&sum.with_constant(0));
            return self.plus(value, sum.constant());
        }
        let atom = sum.commonest_atom().expect("there is a term");
        let (quotient, remainder) = sum.divide(atom);
        if remainder.terms().is_empty() {
            let atom = self.copy(atom);
            if quotient.terms().is_empty() {
                return self.times(atom, quotient.constant());
            }
            let quotient = self.value(&quotient);
            return self.make_like(atom, Expr::Mul(quotient, atom));
        }
        let multiple = sum.minus(&remainder);
        let (left, right) =
            if remainder.is_negative() { (multiple, remainder) } else { (remainder, multiple) };
        let left = self.value(&left);
        self.add(left, &right)
    }
}
