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
//! | `sprite->x` | `game[sprite].x`, or [`get`](Runtime::get) and [`get_mut`](Runtime::get_mut); for two objects, [`get_disjoint_mut`](Runtime::get_disjoint_mut) |
//! | `getReferenceCount()`, `retainCount()` | [`count`](Runtime::count) |
//! | a `RefPtr<Sprite>` member, `CC_SYNTHESIZE_RETAIN` | a declared [`Field`], with [`set`](Runtime::set) and [`field`](Runtime::field). It is released at once, as in the engine. |
//! | a `RefPtr<Sprite>` local or global | [`Handle`], from [`own`](Runtime::own) or [`hold`](Runtime::hold). Its release waits for the next drain. |
//! | a raw pointer that does not retain, `WeakPtr` | an [`Id`], with [`is_alive`](Runtime::is_alive) or [`get`](Runtime::get). It never dangles. |
//! | `Sprite`, `Label` and other subclasses, `dynamic_cast` | an enum or a `Box<dyn Trait>` as the data, and `match`. What all nodes share goes in a struct around it. |
//! | `~Sprite()` | `Drop` for the data; [`on_destroy`](Runtime::on_destroy) to reach other objects |
//! | `addChild`, `removeChild` | [`add_child`](Runtime::add_child), [`remove_child`](Runtime::remove_child). [`create_child`](Runtime::create_child) creates and adds. |
//! | `removeAllChildren`, `removeFromParent` | [`remove_children`](Runtime::remove_children), [`remove_from_parent`](Runtime::remove_from_parent) |
//! | `getParent`, `getChildren`, `getChildrenCount` | [`parent`](Runtime::parent), [`children`](Runtime::children), [`child_count`](Runtime::child_count) |
//! | `visit`, and `update` on every node | [`walk_mut`](Runtime::walk_mut) to change data, which is the quickest; [`walker`](Runtime::walker) to reach other objects or remove nodes on the way; [`walk`](Runtime::walk) to read |
//! | `setLocalZOrder`, `sortAllChildren` | [`sort_children_by_key`](Runtime::sort_children_by_key), [`place_before`](Runtime::place_before), [`place_after`](Runtime::place_after) |
//! | `Vector::pushBack`, `eraseObject`, iteration | [`insert`](Runtime::insert), [`erase`](Runtime::erase), [`items`](Runtime::items) |
//! | `Map::insert`, `at`, `erase`, iteration | [`put`](Runtime::put), [`value`](Runtime::value), [`erase_key`](Runtime::erase_key), [`entries`](Runtime::entries) |
//! | `TextureCache`, `removeUnusedTextures` | a map and [`purge_unused_keys`](Runtime::purge_unused_keys), or a container and [`purge_unused`](Runtime::purge_unused). Hold the textures in fields. |
//! | `AutoreleasePool pool;` | [`scope`](Runtime::scope), or [`push`](Runtime::push) and [`pop`](Runtime::pop) |
//! | `getCurrentPool()->clear()` | [`drain`](Runtime::drain) |
//! | the end of `mainLoop()` | [`frame`](Runtime::frame) |
//! | `PoolManager::destroyInstance()` | [`shutdown`](Runtime::shutdown) |
//! | `Ref::printLeaks()` | [`leak_report`](Runtime::leak_report), or [`census`](Runtime::census) for the bare facts |
//!
//! `examples/shooter.rs` in the repository is a small game that uses most of these.
//!
//! # Finding the unbalanced call
//!
//! With the cargo feature `call-sites`, an error that `main` returns, or that is printed with `{:?}`,
//! names the line of the call that failed. The runtime
//! also notes the line of each call that makes or deletes an object, and of each `retain`, `release`,
//! `autorelease`, `hold` and `into_id`. An error or a leak report then names the one that has no
//! partner, or lists those that it cannot tell apart. A fault in a destructor's call is placed at the
//! operation that ran the destructor.
//!
//! ```text
//! Error: destroy.held: object 0v0 would be destroyed while something holds it (the operation went on)
//!   failed at src/main.rs:13:10
//!   unbalanced: `autorelease` at src/main.rs:12:10 gave up a reference that the caller did not own
//!   calls: `create` at src/main.rs:11:23, `autorelease` at src/main.rs:12:10
//!   rule: SPEC.md#destroy.held, or `poolproof explain destroy.held`
//! ```
//!
//! It costs a hash lookup a call, and remembers at least the last 65,536 objects that died. Put
//! `#[track_caller]` on a wrapper of your own to have its caller named. When the feature is off,
//! nothing is noted and the code for it is compiled away.
//!
//! # Panics and limits
//!
//! If a destructor panics, the operation runs to its end and then the first panic resumes. The
//! faults of that operation are not reported. Like `Vec`, a runtime panics when it outgrows its
//! capacity, which is 2³¹ − 1 objects, 2³⁰ of them with items, keys, fields or destructors, and 2³² − 1
//! pool entries or items.

mod access;
mod census;
mod container;
mod context;
mod count;
mod destroy;
mod destructor;
mod error;
mod handle;
mod invariants;
mod iter;
mod leaks;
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
mod v2_2;
mod walker;

pub use census::{Alive, Holder};
pub use context::Context;
pub use error::{Error, Fault, FaultKind};
pub use handle::Handle;
pub use iter::{Children, Items, Walk};
pub use leaks::{Leak, LeakKind, LeakReport};
pub use runtime::{RuleSet, Runtime};
pub use scope::Scope;
pub use store::{Field, Id, Key};
pub use walker::Walker;
