//! The statement that a pasted line of C++ stands for.

use super::words::is_name_char;
use crate::program::Keyword;

/// The statement that stands for one of the engine's methods or macros, such as `pushBack`.
pub fn keyword_for_call(name: &str) -> Option<Keyword> {
    Keyword::parse(statement_for(&format!("{name}(a, b)"))?.split(' ').next()?)
}

/// `None` if `code` does not look like one of the engine's calls.
pub(super) fn statement_for(code: &str) -> Option<String> {
    let code = code.trim();
    if let Some((target, value)) = code.split_once('=').filter(|(left, _)| !left.contains('(')) {
        let (name, value) = (last_name(target)?, value.trim_start());
        if value.starts_with("new ") || value.starts_with("new(") {
            return Some(format!("new {name}"));
        }
        return value.contains("::create").then(|| format!("create {name}"));
    }
    if let Some(pointer) = code.strip_prefix("delete ").and_then(|rest| rest.strip_suffix(';')) {
        return Some(format!("delete {}", last_name(pointer)?));
    }
    let (callee, arguments) = code.split_once('(')?;
    let method = last_name(callee)?;
    let receiver = last_name(&callee[..callee.rfind(method)?]);
    let mut arguments = arguments.split([',', ')']).map_while(last_name);
    let (argument, this) = (arguments.next(), receiver.unwrap_or("this"));
    let macro_name = method.strip_prefix("CC_SAFE_").or(method.strip_prefix("AX_SAFE_"));
    Some(match macro_name.unwrap_or(method) {
        "RETAIN" => format!("retain {}", argument?),
        "RELEASE" | "RELEASE_NULL" => format!("release {}", argument?),
        "DELETE" => format!("delete {}", argument?),
        "retain" | "release" | "autorelease" => format!("{method} {}", argument.unwrap_or(this)),
        "addChild" => format!("add-child {this} {}", argument?),
        "removeChild" => format!("remove-child {this} {}", argument?),
        "pushBack" | "addObject" => format!("insert {this} {}", argument?),
        "eraseObject" | "removeObject" => format!("erase {this} {}", argument?),
        _ if method.starts_with("removeAllChildren") => format!("remove-children {this}"),
        _ if method.starts_with("removeFromParent") => format!("remove-from-parent {this}"),
        _ if callee.contains("->") || callee.contains('.') => format!("use {}", receiver?),
        _ => return None,
    })
}

fn last_name(text: &str) -> Option<&str> {
    text.rsplit(|c| !is_name_char(c)).find(|name| !name.is_empty())
}
