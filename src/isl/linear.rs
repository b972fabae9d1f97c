//! Affine functions and convex sets as plain numbers.

use super::{Aff, BasicSet, Dim, Error, Result};

/// `constant + dims . x + params . p`, with the parameters in the order of the object's space.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub dims: Vec<i64>,
    pub params: Vec<i64>,
    pub constant: i64,
}

/// `value == 0`, or else `value >= 0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub value: Linear,
    pub is_equality: bool,
}

impl Aff {
    /// Fails if it divides.
    pub fn to_linear(&self) -> Result<Linear> {
        let all = |kind| -> Result<Vec<i64>> {
            (0..self.dim(kind)?).map(|at| self.get_coefficient_val(kind, at).to_i64()).collect()
        };
        if all(Dim::Div)?.iter().any(|&factor| factor != 0) {
            return Err(Error::Failed);
        }
        let constant = self.get_constant_val().to_i64()?;
        Ok(Linear { dims: all(Dim::In)?, params: all(Dim::Param)?, constant })
    }
}

impl BasicSet {
    /// Fails if it has a stride or another quantified variable.
    pub fn conditions(&self) -> Result<Vec<Condition>> {
        let constraints = self.get_constraint_list()?;
        let conditions = constraints.iter().map(|constraint| {
            let value = constraint.get_aff().to_linear()?;
            Ok(Condition { value, is_equality: constraint.is_equality()? })
        });
        conditions.collect()
    }
}
