//! The statement for each of the engine's methods, in the spellings of 2.2, 3.x and Axmol.

use super::advice::{Advice, without_prefix};
use super::expression::{Call, Value};
use super::methods::{is_plain_use, nearest_statement};
use crate::program::excerpt;

pub(super) const ONLY_IF_RETAINING: &str =
    "`set` is only for a `RefPtr` or a retaining setter, since a raw pointer holds nothing";

impl Advice<'_> {
    /// `None` if it does not look like a call on one of the engine's objects.
    pub(super) fn call(&mut self, call: &Call) -> Option<()> {
        if let Some(nearest) = nearest_statement(call.method) {
            self.note(format!("no statement stands for `{}`: {nearest}", call.method));
            return Some(());
        }
        if call.method == "runAction" {
            return self.run_action(call);
        }
        let families = [Self::count, Self::tree, Self::container, Self::director, Self::node];
        match families.iter().find_map(|family| family(self, call)) {
            Some(statement) => self.write(statement),
            None => self.other(call)?,
        }
        Some(())
    }

    fn receiver(&mut self, call: &Call, blank: &str) -> String {
        self.object(call.receiver.unwrap_or("this"), blank)
    }

    fn count(&mut self, call: &Call) -> Option<String> {
        let method = call.method;
        let macro_name = method.strip_prefix("CC_SAFE_").or(method.strip_prefix("AX_SAFE_"));
        let keyword = match macro_name.unwrap_or(method) {
            "RETAIN" => "retain",
            "RELEASE" | "RELEASE_NULL" => "release",
            "DELETE" => "delete",
            "retain" | "release" | "autorelease" => method,
            _ => return None,
        };
        let object = call.argument(0).or(call.receiver).unwrap_or("this");
        Some(format!("{keyword} {}", self.object(object, "NAME")))
    }

    fn tree(&mut self, call: &Call) -> Option<String> {
        let (removal, cleanup) = match call.method {
            "addChild" => {
                let child = call.argument(0)?;
                let parent = self.receiver(call, "PARENT");
                return Some(format!("add-child {parent} {}", self.object(child, "CHILD")));
            }
            "removeChild" => {
                let child = call.argument(0)?;
                let parent = self.receiver(call, "PARENT");
                (format!("remove-child {parent} {}", self.object(child, "CHILD")), call.argument(1))
            }
            "removeChildByTag" | "removeChildByName" => {
                let parent = self.receiver(call, "PARENT");
                let child = self.blank("CHILD", "the child that it finds");
                (format!("remove-child {parent} {child}"), call.argument(1))
            }
            method if method.starts_with("removeAllChildren") => {
                (format!("remove-children {}", self.receiver(call, "PARENT")), call.argument(0))
            }
            method if method.starts_with("removeFromParent") => {
                (format!("remove-from-parent {}", self.receiver(call, "CHILD")), call.argument(0))
            }
            _ => return None,
        };
        let cleans_up = self.flag(cleanup, "add `no-cleanup`");
        Some(if cleans_up { removal } else { removal + " no-cleanup" })
    }

    /// A `bool` argument. One that is left out or is not a literal counts as true.
    fn flag(&mut self, argument: Option<&str>, if_false: &str) -> bool {
        match argument {
            None | Some("true" | "1") => true,
            Some("false" | "0") => false,
            Some(other) => {
                self.note(format!("{if_false} if `{}` is false", excerpt(other, 60)));
                true
            }
        }
    }

    fn container(&mut self, call: &Call) -> Option<String> {
        let is_text = |key: &str| key.starts_with('"');
        Some(match (call.method, &call.arguments[..]) {
            ("pushBack" | "addObject" | "insertObject", [item, ..]) => {
                let container = self.receiver(call, "CONTAINER");
                format!("insert {container} {}", self.object(item, "ITEM"))
            }
            ("eraseObject" | "removeObject", [item, ..]) => {
                let container = self.receiver(call, "CONTAINER");
                format!("erase {container} {}", self.object(item, "ITEM"))
            }
            ("insert", [key, value]) | ("setObject", [value, key]) => {
                let (map, word) = (self.receiver(call, "MAP"), self.key(key));
                let value = self.object(value, "NAME");
                if call.method == "insert" && !is_text(key) {
                    self.note(format!("if `{map}` is a `Vector`, write `insert {map} {value}`"));
                }
                format!("put {map} {word} {value}")
            }
            ("erase" | "removeObjectForKey", [key, ..]) => {
                let (map, word) = (self.receiver(call, "MAP"), self.key(key));
                if call.method == "erase" && !is_text(key) {
                    self.note(format!("if `{map}` is a `Vector`, write `erase {map} ITEM`"));
                }
                format!("erase-key {map} {word}")
            }
            (method, _) if method.starts_with("removeUnused") || method == "purgeCachedData" => {
                let cache = match call.receiver.map(Value::read) {
                    Some(Value::Name(cache)) if method != "purgeCachedData" => cache.to_owned(),
                    _ => self.blank("CACHE", "an object that you `new` and `insert` the items in"),
                };
                format!("purge-unused {cache}")
            }
            _ => return None,
        })
    }

    fn director(&mut self, call: &Call) -> Option<String> {
        let is_director = |receiver: &str| receiver.to_ascii_lowercase().contains("director");
        let keyword = match call.method {
            "runWithScene" => "run-scene",
            "replaceScene" => "replace-scene",
            "pushScene" => "push-scene",
            "popScene" => return Some("pop-scene".to_owned()),
            "end" if call.receiver.is_some_and(is_director) => return Some("quit".to_owned()),
            _ => return None,
        };
        let mut scene = call.argument(0)?;
        if let Value::Created(class, arguments) = Value::read(scene)
            && without_prefix(class).starts_with("Transition")
        {
            self.note("the rules leave out transitions, which keep both scenes until they end");
            scene = arguments.get(1).copied().unwrap_or("...");
        }
        Some(format!("{keyword} {}", self.object(scene, "SCENE")))
    }

    fn run_action(&mut self, call: &Call) -> Option<()> {
        let code = call.argument(0).unwrap_or("...");
        let (node, action) = (self.receiver(call, "NODE"), self.object(code, "ACTION"));
        let statement = format!("run-action {node} {action}");
        if let Value::Created(class, _) = Value::read(code)
            && without_prefix(class) == "RepeatForever"
        {
            self.write(statement + " forever");
            return Some(());
        }
        self.write(statement);
        self.note("add the number of frames that the action takes, or `forever`, if not 1");
        if code.contains("RemoveSelf") {
            self.note(format!(
                "a `RemoveSelf` at its end is `on-done {action} remove-from-parent {node}`"
            ));
        }
        if code.contains("CallFunc") {
            self.note(format!(
                "the lines of a `CallFunc` at its end start with `on-done {action}`"
            ));
        }
        Some(())
    }

    /// Actions, updates and listeners.
    fn node(&mut self, call: &Call) -> Option<String> {
        const POINTED_AT: &str = "the node that the listener calls";
        Some(match call.method {
            "stopAllActions" => format!("stop-actions {}", self.receiver(call, "NODE")),
            "removeAllActionsFromTarget" => {
                format!("stop-actions {}", self.object(call.argument(0)?, "NODE"))
            }
            "scheduleUpdateWithPriority" => {
                self.note("the rules leave out priorities");
                format!("schedule {}", self.receiver(call, "NODE"))
            }
            // The scheduler's own methods take the node.
            "scheduleUpdate" | "scheduleUpdateForTarget" => {
                let node = call.argument(0).or(call.receiver).unwrap_or("this");
                format!("schedule {}", self.object(node, "NODE"))
            }
            "unscheduleUpdate"
            | "unscheduleUpdateForTarget"
            | "unscheduleAllCallbacks"
            | "unscheduleAllSelectors" => {
                let node = call.argument(0).or(call.receiver).unwrap_or("this");
                format!("unschedule {}", self.object(node, "NODE"))
            }
            "addEventListenerWithSceneGraphPriority" => {
                format!("listen {}", self.object(call.argument(1).unwrap_or("..."), "NODE"))
            }
            "addEventListenerWithFixedPriority" => {
                format!("listen {} fixed", self.blank("NODE", POINTED_AT))
            }
            "addCustomEventListener" => {
                let node = self.blank("NODE", POINTED_AT);
                self.note(
                    "it is a fixed listener, which neither cleanup nor the node's death removes",
                );
                self.note("no statement sends the event");
                format!("listen {node} fixed")
            }
            "removeCustomEventListeners" => {
                self.note("write it for each node that listens to this event and to nothing else");
                format!("unlisten {}", self.blank("NODE", POINTED_AT))
            }
            "setTouchEnabled" => {
                let node = self.receiver(call, "NODE");
                let listens = self.flag(call.argument(0), &format!("write `unlisten {node}`"));
                format!("{} {node}", if listens { "listen" } else { "unlisten" })
            }
            "addTargetedDelegate" | "addStandardDelegate" => {
                self.note("in a layer's `registerWithTouchDispatcher`, leave the line out");
                format!("listen {} fixed", self.object(call.argument(0)?, "NODE"))
            }
            "removeDelegate" => format!("unlisten {}", self.object(call.argument(0)?, "NODE")),
            "removeEventListenersForTarget" => {
                let node = self.object(call.argument(0)?, "NODE");
                self.note("`unlisten` also removes fixed listeners, which this call leaves");
                if call.argument(1).is_some_and(|recursive| recursive != "false") {
                    self.note("if it is recursive, `unlisten` each descendant too");
                }
                format!("unlisten {node}")
            }
            "removeEventListener" => {
                let node = self.blank("NODE", POINTED_AT);
                self.note("`unlisten` removes all of that node's listeners");
                format!("unlisten {node}")
            }
            _ => return None,
        })
    }

    /// `use` would hide whatever a method holds or registers, so it is only for those known to do neither.
    fn other(&mut self, call: &Call) -> Option<()> {
        let object = self.object(call.receiver?, "NAME");
        if is_plain_use(call.method) {
            self.write(format!("use {object}"));
            return Some(());
        }
        self.note(format!(
            "no statement is known to stand for `{}`: mirror the lifetime calls of its body, since `use {object}` would hide anything that it holds, frees or registers",
            call.method
        ));
        if let Some(field) = call.method.strip_prefix("set").filter(|field| !field.is_empty())
            && let [argument] = call.arguments[..]
        {
            let value = match Value::read(argument) {
                Value::Name(name) => name,
                Value::Null => "null",
                Value::New(_) | Value::Created(..) => "NAME",
                Value::Other => return Some(()),
            };
            self.note(format!("if the setter retains, write `set {object} {field} {value}`"));
        }
        Some(())
    }
}
