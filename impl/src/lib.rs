//! Reference counts, autorelease pools and a node tree with the semantics of cocos2d-x, in safe
//! Rust with no dependencies. Where the engine would corrupt memory, a call returns an [`Error`]
//! that names the broken rule, and the runtime stays intact.
//!
//! ```
//! use poolproof_runtime::{RuleSet, Runtime};
//!
//! let mut game = Runtime::new(RuleSet::V3_5);
//! let scene = game.alloc("scene"); // ours, until we release it
//! let hero = game.create("hero"); // the pool's, until the frame ends
//! let spark = game.create("spark");
//! game.add_child(scene, hero)?;
//! game.frame()?;
//!
//! assert_eq!(game.get(hero)?, &"hero");
//! assert_eq!(game.get(spark).unwrap_err().rule(), "object.dead");
//! # Ok::<(), poolproof_runtime::Error>(())
//! ```
//!
//! # Two levels
//!
//! An [`Id`] is a raw pointer that cannot dangle: it owns nothing, and you balance
//! [`retain`](Runtime::retain) and [`release`](Runtime::release) as in the engine. A [`Handle`] owns
//! one reference and a [`Scope`] owns one nested pool; both give it back when dropped, after an
//! early return or a panic too. The levels mix freely.
//!
//! A [`Runtime`] stays on its thread. For objects that cross threads, see [`sync`].
//!
//! # Porting
//!
//! | cocos2d-x | Here |
//! |---|---|
//! | `new Sprite` | [`alloc(data)`](Runtime::alloc) |
//! | `Sprite::create()` | [`create(data)`](Runtime::create) |
//! | `create()` with an `init()` that can fail | [`create_with(data, init)`](Runtime::create_with) |
//! | `retain()`, `release()`, `autorelease()` | [`retain`](Runtime::retain), [`release`](Runtime::release), [`autorelease`](Runtime::autorelease) |
//! | `delete sprite` | [`delete`](Runtime::delete) |
//! | `sprite->field` | [`get`](Runtime::get), [`get_mut`](Runtime::get_mut) |
//! | `getReferenceCount()`, `retainCount()` | [`count`](Runtime::count) |
//! | `RefPtr<Sprite>` | [`Handle`], from [`own`](Runtime::own) or [`hold`](Runtime::hold) |
//! | `~Sprite()` | `Drop` for the data; [`on_destroy`](Runtime::on_destroy) to reach other objects |
//! | `addChild`, `removeChild` | [`add_child`](Runtime::add_child), [`remove_child`](Runtime::remove_child) |
//! | `removeAllChildren`, `removeFromParent` | [`remove_children`](Runtime::remove_children), [`remove_from_parent`](Runtime::remove_from_parent) |
//! | `getParent`, `getChildren`, `visit` | [`parent`](Runtime::parent), [`children`](Runtime::children), [`walk`](Runtime::walk) |
//! | `Vector::pushBack`, `eraseObject`, iteration | [`insert`](Runtime::insert), [`erase`](Runtime::erase), [`items`](Runtime::items) |
//! | `AutoreleasePool pool;` | [`scope`](Runtime::scope), or [`push`](Runtime::push) and [`pop`](Runtime::pop) |
//! | `getCurrentPool()->clear()` | [`drain`](Runtime::drain) |
//! | the end of `mainLoop()` | [`frame`](Runtime::frame) |
//! | `PoolManager::destroyInstance()` | [`shutdown`](Runtime::shutdown) |
//! | `Ref::printLeaks()` | [`census`](Runtime::census) |
//!
//! # Panics and limits
//!
//! If a destructor panics, the operation runs to its end and then the first panic resumes. The
//! faults of that operation are not reported. Like `Vec`, a runtime panics when it outgrows its
//! capacity, which is 2³¹ − 1 objects and 2³² − 1 pool entries or items.

#![warn(clippy::wildcard_enum_match_arm)]

mod access;
mod census;
mod container;
mod context;
mod count;
mod destroy;
mod destructor;
mod error;
mod handle;
mod iter;
mod leaks;
mod legacy;
mod lookup;
mod member;
mod order;
mod pool;
mod reentry;
mod runtime;
mod scope;
mod store;
pub mod sync;
mod tree;
mod walker;

pub use census::{Alive, Holder};
pub use context::Context;
pub use error::{Error, Fault, FaultKind};
pub use handle::Handle;
pub use iter::{Children, Items, Walk};
pub use leaks::{Leak, LeakKind, LeakReport};
pub use runtime::{RuleSet, Runtime};
pub use scope::Scope;
pub use store::{Id, Key};
pub use walker::Walker;
