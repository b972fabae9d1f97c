//! Rewriting loads and stores.

use super::Rewriter;
use super::object::{Home, Object};
use super::transfer::Site;
use crate::llvm::{Access, Builder, Inst, Predicate, Type, Value};
use crate::slots::{Kind, Touch, has_plain_bytes};
use crate::sroa::leaves;

impl Rewriter<'_> {
    pub fn access_scalar(&mut self, object: &Object, touch: &Touch) {
        let cell = &object.cells[0];
        let Home::Register { variable, .. } = cell.home else { unreachable!("it is a scalar") };
        if let Kind::Store(_) = touch.kind {
            let value = touch.inst.operand(0);
            self.ssa.write(variable, self.block, value);
            object.variables.assign(&cell.bytes, value, touch.inst);
            self.cx.erase(touch.inst);
        } else if touch.inst.is_unused() {
            self.cx.erase(touch.inst);
        } else {
            let value = self.ssa.read(variable, self.block);
            self.replace_load(value);
        }
    }

    fn access(&self) -> Access {
        self.origin.as_access().expect("the touch is a load or a store")
    }

    fn replace_load(&mut self, value: Value) {
        let load = self.access();
        if load.promises_non_null() && !value.is_constant() {
            self.b.move_before(*load);
            self.non_null.extend(self.b.compare(Predicate::Ne, value, value.ty().zero()).as_inst());
        }
        self.cx.replace(*load, value);
    }

    pub fn load(&mut self, from: Site) {
        let (load, ty) = (self.origin, self.origin.ty());
        if load.is_unused() {
            return self.cx.erase(load);
        }
        let value = if ty.is_aggregate() {
            let leaves = leaves::of(self.layout, ty).expect("a larger one is pinned");
            leaves.iter().fold(ty.poison(), |whole, leaf| {
                let member = self.read(from, leaf.offset, leaf.ty);
                self.b.insert_leaf(whole, member, &leaf.path)
            })
        } else {
            self.read(from, 0, ty)
        };
        self.spare.push(value);
        self.split_stores_of(value);
        self.replace_load(value);
    }

    /// Where an integer that was put together is only stored, stores its parts instead.
    fn split_stores_of(&mut self, value: Value) {
        let (load, Some(parts)) = (self.origin, self.joined.get(&value)) else { return };
        let copy = |user: Inst| user.as_access().filter(|store| store.is_simple());
        let Some(stores) = load.users().map(copy).collect::<Option<Vec<Access>>>() else { return };
        let parts = parts.clone();
        for store in stores {
            // A store into an object of this round takes the parts from `joined` in its turn.
            if self.stores.contains(&*store) {
                continue;
            }
            self.origin = *store;
            self.b.move_before(*store);
            for &(offset, part) in &parts {
                self.write(Site::accessed_by(store), offset, part);
            }
            self.cx.erase(*store);
        }
        self.origin = load;
    }

    pub fn store(&mut self, to: Site) {
        let value = self.origin.operand(0);
        if value.ty().is_aggregate() {
            for leaf in leaves::of(self.layout, value.ty()).expect("a larger one is pinned") {
                let member = member(self.b, value, &leaf.path);
                self.spare.push(member);
                self.write(to, leaf.offset, member);
            }
        } else {
            self.write(to, 0, value);
        }
        self.spare.push(value);
    }

    /// The bytes at `offset` of a value that is being stored, as `ty`. If the value was put
    /// together, or is a load that only stores use, they are taken from where it came from.
    pub fn part_of(&mut self, value: Value, offset: u64, ty: Type) -> Value {
        let size = self.layout.store_size(ty);
        let is_part = |&&(at, part): &&(u64, Value)| {
            at == offset && self.layout.store_size(part.ty()) == size
        };
        if let Some(&(_, part)) =
            self.joined.get(&value).and_then(|parts| parts.iter().find(is_part))
        {
            return self.splicer().convert_keeping_lanes(part, ty);
        }
        let is_copy = |load: &Access| {
            let only_stored = load
                .users()
                .take(9)
                .enumerate()
                .all(|(count, user)| count < 8 && user.as_access().is_some());
            // In unreachable code the load may be of an object, and yet to be rewritten.
            load.is_simple()
                && self.ssa.is_reachable(self.block)
                && load.ty().is_int()
                && has_plain_bytes(self.layout, ty)
                && only_stored
        };
        let Some(load) = value.as_access().filter(is_copy) else {
            return self.splicer().extract(value, offset, ty);
        };
        let store = std::mem::replace(&mut self.origin, *load);
        self.b.move_before(*load);
        let part = self.read(Site::accessed_by(load), offset, ty);
        self.origin = store;
        self.b.move_before(store);
        part
    }
}

/// A leaf of an aggregate, straight from the `insertvalue` that put it there if that is near.
fn member(b: &Builder, aggregate: Value, path: &[u32]) -> Value {
    let insertions = std::iter::successors(aggregate.as_insertion(), |last| last.0.as_insertion());
    match insertions.take(16).find(|(_, _, at)| path.starts_with(at)) {
        Some((_, leaf, at)) if at == path => leaf,
        _ => b.extract_leaf(aggregate, path),
    }
}
