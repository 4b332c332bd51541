//! Copying a state over another without allocating. No rule is here.

use crate::{Model, Object};

/// `#[derive(Clone)]`, with a `clone_from` that keeps the buffers of each field. The generator
/// rehearses most of its moves on a copy of the model.
macro_rules! clone_by_field {
    ($([$($generics:tt)*])? $name:ident $(<$($argument:ident),*>)? { $($field:ident),* $(,)? }) => {
        impl$(<$($generics)*>)? Clone for $name$(<$($argument),*>)? {
            fn clone(&self) -> Self {
                $name { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}

pub(crate) use clone_by_field;

clone_by_field! { Object { parent, had_child, lines } }
clone_by_field! {
    Model {
        rules, books, objects, pool, fields, services, shortcuts, pauses,
        agenda, drain, locks, releasing, caller, lines_run, cited,
    }
}
