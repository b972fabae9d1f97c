//! Leaves in a model only the unknowns and the invariants that it uses.

use super::affine::{Affine, Polynomial, Var};
use super::model::{
    Check, Expr, Invariant, InvariantId, LiveOut, Node, Param, Scop, Statement, Storage,
};
use super::numbers::Numbers;

type Visit<'a, T> = &'a mut dyn FnMut(&mut T);

impl Scop {
    pub(super) fn each_var(&mut self, visit: Visit<Var>) {
        let mut forms: Vec<&mut Affine> =
            self.quotients.iter_mut().map(|each| &mut each.dividend).collect();
        let mut polynomials: Vec<&mut Polynomial> = Vec::new();
        forms.extend(&mut self.context);
        for dimension in self.arrays.iter_mut().flat_map(|array| &mut array.dimensions) {
            forms.extend(dimension.lowest.iter_mut().chain(&mut dimension.highest));
            polynomials.push(&mut dimension.stride);
        }
        forms.extend(self.statements.iter_mut().flat_map(Statement::forms_mut));
        let mut pending: Vec<&mut Node> = self.body.iter_mut().collect();
        while let Some(node) = pending.pop() {
            if let Node::Loop(band) = node {
                forms.extend(&mut band.bounds);
                pending.extend(&mut band.body);
            }
        }
        for check in &mut self.checks {
            if let Check::NonNegative(any) = check {
                polynomials.extend(any);
            }
        }
        forms.into_iter().flat_map(|form| &mut form.terms).for_each(|term| visit(&mut term.0));
        polynomials
            .into_iter()
            .flat_map(|each| &mut each.terms)
            .flat_map(|term| &mut term.0)
            .for_each(visit);
    }

    pub(super) fn each_invariant(&mut self, visit: Visit<InvariantId>) {
        for invariant in &mut self.invariants {
            if let Invariant::Copy(_, operands) = invariant {
                operands.iter_mut().for_each(&mut *visit);
            }
        }
        self.params.iter_mut().for_each(|param| visit(&mut param.value));
        for array in &mut self.arrays {
            if let Storage::Memory { base: id, .. } | Storage::Rows { table: id, .. } =
                &mut array.storage
            {
                visit(id);
            }
        }
        let exprs = self.statements.iter_mut().flat_map(|statement| &mut statement.exprs);
        let of_exprs =
            exprs.filter_map(|expr| if let Expr::Invariant(id) = expr { Some(id) } else { None });
        let of_checks = self
            .checks
            .iter_mut()
            .filter_map(|check| if let Check::Evaluate(id) = check { Some(id) } else { None });
        let results = self.region.live_outs.iter_mut().filter_map(|each| {
            if let LiveOut::Invariant(id) = &mut each.1 { Some(id) } else { None }
        });
        of_exprs.chain(of_checks).chain(results).for_each(visit);
    }

    /// Takes over what has been kept.
    pub(super) fn adopt(&mut self, numbers: &Numbers) {
        let (invariants, quotients) = (&numbers.invariants, &numbers.prover.quotients);
        let params: Vec<usize> =
            (0..numbers.params.len()).filter(|param| numbers.kept_params.contains(param)).collect();
        let ids: Vec<InvariantId> =
            (0..invariants.list.len()).filter(|&id| invariants.is_kept(id)).collect();
        let mut used = Vec::new();
        self.each_var(&mut |var| used.push(*var));
        for (index, quotient) in quotients.iter().enumerate().rev() {
            if used.contains(&Var::Quotient(index)) {
                used.extend(quotient.dividend.vars());
            }
        }
        let indices: Vec<usize> =
            (0..quotients.len()).filter(|&index| used.contains(&Var::Quotient(index))).collect();
        self.invariants = ids.iter().map(|&id| invariants.list[id].clone()).collect();
        self.quotients = indices.iter().map(|&index| quotients[index].clone()).collect();
        self.params = params
            .iter()
            .map(|&param| Param { name: String::new(), value: numbers.params[param] })
            .collect();

        let renumber = |kept: &[usize], old: &mut usize| {
            *old = kept.binary_search(old).expect("what is used is kept")
        };
        self.each_invariant(&mut |id| renumber(&ids, id));
        self.each_var(&mut |var| match var {
            Var::Param(param) => renumber(&params, param),
            Var::Quotient(index) => renumber(&indices, index),
            Var::Counter(_) => {}
        });
        for check in &mut self.checks {
            if let Check::Range(param, ..) = check {
                renumber(&params, param);
            }
        }
        self.give_names();
    }
}
