//! The families of engines, and the hooks that each needs, as recorder/README.md lists them.

use poolproof_harness::{Engine, RuleSet};

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    V2_2,
    V3,
    Axmol,
}

/// Where in its function a hook stands, and what it is given.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// First, with `this`.
    This,
    /// Last, with `this`.
    ThisLast,
    /// First, with nothing.
    Bare,
    /// First, with the function's one parameter. It matters only if the game calls the function.
    Parameter,
}

pub struct Hook {
    pub class: &'static str,
    pub function: String,
    pub macro_name: &'static str,
    pub form: Form,
}

impl Hook {
    pub fn is_in_constructor(&self) -> bool {
        self.function == self.class
    }

    pub fn statement(&self, parameter: &str) -> String {
        let argument = match self.form {
            Form::This | Form::ThisLast => "this",
            Form::Bare => "",
            Form::Parameter => parameter,
        };
        format!("{}({argument});", self.macro_name)
    }
}

fn hook(class: &'static str, function: &str, macro_name: &'static str, form: Form) -> Hook {
    Hook { class, function: function.to_owned(), macro_name, form }
}

pub fn of_counted_class(class: &'static str) -> Vec<Hook> {
    vec![
        hook(class, class, "POOLPROOF_MADE", Form::This),
        hook(class, &format!("~{class}"), "POOLPROOF_DESTROYED", Form::This),
        hook(class, "retain", "POOLPROOF_RETAIN", Form::This),
        hook(class, "release", "POOLPROOF_RELEASE", Form::This),
        hook(class, "autorelease", "POOLPROOF_AUTORELEASE", Form::This),
    ]
}

pub fn of_pools(family: Family) -> Vec<Hook> {
    if family == Family::V2_2 {
        let manager = "CCPoolManager";
        return vec![
            hook(manager, "push", "POOLPROOF_PUSH", Form::Bare),
            hook(manager, "pop", "POOLPROOF_POP", Form::Bare),
            hook(manager, "purgePoolManager", "POOLPROOF_SHUTDOWN", Form::Bare),
            hook(manager, "addObject", "POOLPROOF_AUTORELEASE", Form::Parameter),
        ];
    }
    let pool = "AutoreleasePool";
    vec![
        hook(pool, pool, "POOLPROOF_POOL_PUSHED", Form::ThisLast),
        hook(pool, "~AutoreleasePool", "POOLPROOF_POOL_CLOSING", Form::This),
        hook(pool, "clear", "POOLPROOF_DRAIN", Form::This),
        hook("PoolManager", "destroyInstance", "POOLPROOF_SHUTDOWN", Form::Bare),
        hook(pool, "addObject", "POOLPROOF_AUTORELEASE", Form::Parameter),
    ]
}

impl Family {
    pub fn of(engine: &Engine) -> Family {
        if engine.is_axmol() {
            Family::Axmol
        } else if engine.rule_set() == RuleSet::V2_2 {
            Family::V2_2
        } else {
            Family::V3
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Family::V2_2 => "cocos2d-x 2.2",
            Family::V3 => "cocos2d-x 3.x or 4.0",
            Family::Axmol => "Axmol",
        }
    }
}
