//! The scenario reader: files as people save them, and errors that name their cause.

use crate::support;
use poolproof_harness::scenario::{
    MAX_ERRORS, MAX_NESTING, MAX_STEPS, ParseError, Scenario, Source, parse,
};
use poolproof_harness::{Engine, RuleSet, fuzz};

const CLEAN: &str = "scenario two words\nengine 2.2 axmol\nmax-count 9\nnew 场景 # 注释\ncreate café\nrepeat 2\n  add-child 场景 café\n  remove-from-parent café\nend\non-destroy 场景 use café\nexpect live 场景=1 café=1\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Scenario>, Vec<ParseError>> {
    parse(&Source::decode(bytes.as_ref()))
}

fn errors(text: &str) -> Vec<String> {
    read(text.replace(" | ", "\n")).unwrap_err().iter().map(ParseError::to_string).collect()
}

#[test]
fn files_as_people_save_them_read_like_the_clean_one() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(unit).collect()
    };
    let (before, after) = CLEAN.split_once("注释").unwrap();
    let variants: [Vec<u8>; 15] = [
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        format!("\u{feff}{CLEAN}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        CLEAN.trim_end().into(),
        CLEAN.replace(' ', "\t").into(),
        CLEAN.replace(' ', "\u{a0}").into(),
        CLEAN.replace(' ', "\u{3000}").into(),
        CLEAN.replace('=', "＝").replace('#', "＃").replace('9', "９").into(),
        CLEAN.replace('#', "//").replace('\n', "  \n\n").into(),
        CLEAN
            .replace("add-child", "addChild")
            .replace("on-destroy", "ON_DESTROY")
            .replace("axmol", "Axmol")
            .into(),
        CLEAN.replace("expect live", "EXPECT Live").replace("max-count", "maxCount").into(),
        CLEAN.replacen('é', "e\u{301}", 1).into(),
        [before.as_bytes(), b"\xd7\xa2\xca\xcd\x81\x5c", after.as_bytes()].concat(),
    ];
    for variant in variants {
        assert_eq!(
            read(&variant),
            Ok(read(CLEAN).unwrap()),
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
    assert_ne!(read(CLEAN.replace("repeat 2", "repeat 3")), read(CLEAN));
}

#[test]
fn undecodable_bytes_outside_a_comment_ask_for_utf_8() {
    let unmarked_utf16: Vec<u8> = "new a".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&b"new \xb3\xa1\xbe\xb0"[..], b"scenario caf\xe9", &unmarked_utf16] {
        assert_eq!(read(bytes).unwrap_err()[0].help.as_deref(), Some("save the file as UTF-8"));
    }
}

#[test]
fn each_mistake_gets_one_error_with_its_line_and_cause() {
    for (text, expected) in [
        ("craete a | use a", "line 1: unknown statement `craete` (did you mean `create`?)"),
        ("new a | add child a a", "line 2: unknown statement `add` (did you mean `add-child`?)"),
        ("new sprite | use Sprite", "line 2: no object is named `Sprite` (did you mean `sprite`?)"),
        ("use ghost", "line 1: no object is named `ghost` (make it on an earlier line"),
        ("new a | scenario next | use a", "line 3: no object is named `a`"),
        ("repeat 0 | new a | end | use a", "line 4: no object is named `a`"),
        ("new a | add-child a", "line 2: a name is missing (the form is `add-child PARENT CHILD`)"),
        ("frame 2", "line 1: expected nothing more, found `2` (the form is `frame`)"),
        ("new my-node", "line 1: a name cannot contain `-`"),
        ("new a | on-destroy a drain", "line 2: a destructor cannot `drain`"),
        ("repeat 2 | frame", "line 1: `repeat` has no `end`"),
        ("frame | end", "line 2: `end` has no `repeat` to close"),
        ("repeat -1 | frame | end", "line 1: expected a whole number, found `-1`"),
        ("engine 3.18 | frame", "line 1: unknown engine version `3.18`"),
        ("frame | max-count 2", "line 2: `max-count` comes after an operation"),
        ("max-count 0 | frame", "line 1: expected a number from 1 to 4294967295"),
        ("max-count 2 | scenario s | frame", "line 1: `max-count` is in no scenario"),
        ("expect destroyed", "line 1: there is no operation above"),
        (
            "pop | expect fault destroy.hled",
            "line 2: unknown fault `destroy.hled` (did you mean `destroy.held`?)",
        ),
        ("pop | expect warning object.dead", "line 2: unknown warning `object.dead`"),
        ("new a | expect live a", "line 2: `=` and a count is missing"),
        ("new a\u{1b}", "line 1: stray control character U+001B"),
        ("# only a comment", "line 1: the file has no statement"),
        ("", "line 1: the file has no statement"),
    ] {
        let found = errors(text);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{text}: {found:?}");
    }
}

#[test]
fn each_mistake_in_a_service_statement_gets_one_error_at_its_word() {
    for (line, place, expected) in [
        ("run-action n a 0", "0", "an instant action takes 1"),
        ("run-action n a 0.5", "0.5", "the number of frames"),
        ("run-action n a 4294967296", "4294967296", "from 1 to 4294967295"),
        ("run-action n a forevr", "forevr", "did you mean `forever`?"),
        ("run-action n forever", "forever", "the form is `run-action NODE ACTION"),
        ("run-action n 3", "3", "expected the name of an object"),
        ("run-action n a 2 forever", "forever", "expected nothing more"),
        ("listen n fixd", "fixd", "did you mean `fixed`?"),
        ("listen n -128", "-128", "write `fixed` for any fixed priority"),
        ("listen fixed n", "fixed", "the form is `listen NODE [fixed]`"),
        ("remove-child n c cleanup", "cleanup", "leave this out"),
        ("remove-children n true", "true", "leave this out"),
        ("remove-child n c false", "false", "write `no-cleanup`"),
        ("remove-from-parent c no cleanup", "no", "write `no-cleanup`, as one word"),
        ("remove-child n no-cleanup", "no-cleanup", "expected the name of an object"),
        ("on-enter n frame", "frame", "a callback cannot `frame` (give it a line of its own)"),
        ("on-enter n push", "push", "the rules leave out pools"),
        ("on-enter n repeat 2", "repeat", "a callback cannot `repeat`"),
        ("on-enter n on-exit n use n", "on-exit", "do not nest"),
        ("on-enter n", "on-enter n", "an operation is missing"),
        ("on-enter use n", "use", "the form is `on-enter NODE OPERATION`"),
        ("on-touch n stop actions n", "stop", "did you mean `stop-actions`?"),
        ("on-touch n add-child n", "on-touch n add-child n", "`add-child PARENT CHILD`"),
        ("set n f", "set n f", "a name or `null` is missing"),
        ("set n.f c", "n.f", "the owner and the field as two words"),
        ("set n->f null", "n->f", "the form is `set OWNER FIELD NAME|null`"),
        ("set n f = c", "=", "has no `=`"),
        ("set n = c", "=", "has no `=`"),
        ("put n k = c", "=", "has no `=`"),
        ("put n \"hero\" c", "\"hero\"", "with no quotes"),
        ("put n “a b” c", "“a", "with no quotes"),
        ("put n a﹟b c", "a﹟b", "a key cannot contain `#`"),
        ("put n a／／b c", "a／／b", "a key cannot contain `/`"),
        ("set n a¨b c", "a¨b", "a field cannot contain ` `"),
        ("erase-key n k;", "k;", "with no `;`"),
        ("put n k null", "null", "`erase-key` removes a key"),
    ] {
        let found = read(format!("new n\nnew a\nnew c\n{line}\nset n f null")).unwrap_err();
        assert_eq!(found.len(), 1, "{line}: {found:?}");
        assert_eq!((found[0].line, &line[found[0].span.clone()]), (4, place), "{found:?}");
        assert!(found[0].to_string().contains(expected), "{line}: {}", found[0]);
    }
}

#[test]
fn a_bad_callback_line_still_binds_what_it_makes() {
    for text in ["on-enter ghost create x", "new n | on-enter n on-exit n create x"] {
        assert_eq!(errors(&format!("{text} | use x")).len(), 1, "{text}");
    }
    assert_eq!(errors("use ghost | retain ghost").len(), 2);
}

#[test]
fn null_is_refused_beside_an_object_of_that_name() {
    for spelling in ["null", "nullptr", "NULL"] {
        let found = errors(&format!("new null | new o | set o f {spelling}"));
        assert!(found[0].starts_with("line 3: `null` is both"), "{found:?}");
    }
}

#[test]
fn an_action_that_is_used_as_a_node_is_refused_with_both_lines() {
    let found = read("new n\nnew jump\nrun-action n jump\nadd-child n jump # jump").unwrap_err();
    assert_eq!((found.len(), found[0].line, found[0].span.clone()), (1, 4, 12..16));
    assert!(found[0].to_string().contains("as a node (line 3 makes it an action;"), "{found:?}");
    assert!(errors("new n | schedule n | on-done n use n")[0].contains("line 2 makes it a node"));
    assert!(read("new n\nnew x\nrun-action n x\nnew x\nadd-child n x").is_ok());
}

#[test]
fn the_service_statements_print_as_they_read() {
    let text = std::fs::read_to_string("fuzz/corpus/parser/seed-services").unwrap();
    let scenario = &read(&text).unwrap()[0];
    assert_eq!(scenario.to_string(), text);
    let typed = text
        .replace("no-cleanup", "NO_CLEANUP")
        .replace("run-action hero jump\n", "runAction hero, jump, １\n")
        .replace("null", "nullptr")
        .replace(" fixed", " Fixed");
    assert_eq!(&read(typed).unwrap()[0], scenario);
    for seed in std::fs::read_dir("fuzz/corpus/parser").unwrap() {
        let seed = seed.unwrap();
        if seed.file_name().to_string_lossy().starts_with("seed-") {
            fuzz::parser(&std::fs::read(seed.path()).unwrap());
        }
    }
}

#[test]
fn a_pasted_line_of_cpp_is_shown_its_statement() {
    for (cpp, statement) in [
        ("sprite->retain();", "retain sprite"),
        ("  _bombs->autorelease(); // why?", "autorelease _bombs"),
        ("auto hero = Sprite::create(\"a=b.png\");", "create hero"),
        ("Node* node = new (std::nothrow) Node();", "new node"),
        ("this->layer->addChild(hero, 10);", "add-child layer hero"),
        ("addChild(hero);", "add-child this hero"),
        ("hero->removeFromParentAndCleanup(true);", "remove-from-parent hero"),
        ("_list.pushBack(hero);", "insert _list hero"),
        ("CC_SAFE_RELEASE_NULL(_bombs);", "release _bombs"),
        ("delete image;", "delete image"),
        ("hero->setPosition(1, 2);", "use hero"),
    ] {
        assert_eq!(
            errors(cpp),
            [format!("line 1: this looks like C++, not a statement (write `{statement}`)")]
        );
    }
}

/// The statements that are suggested for `cpp`, and the whole help. They must parse as they stand.
fn advice(cpp: &str) -> (String, String) {
    let found = read(cpp).unwrap_err();
    assert_eq!(found[0].message, "this looks like C++, not a statement", "{cpp}");
    let help = found[0].help.clone().unwrap();
    let written = help.strip_prefix("write ").map_or("", |rest| rest.split("; ").next().unwrap());
    let statements: Vec<_> = written.split('`').skip(1).step_by(2).collect();
    let is_name = |word: &&str| *word != "null" && !word.contains(['-', '.', '/']);
    let words = statements.iter().flat_map(|statement| statement.split(' '));
    let made: String = words.filter(is_name).map(|name| format!("new {name}\n")).collect();
    let text: String = statements.iter().map(|statement| format!("{statement}\n")).collect();
    let text = format!("frame\n{made}{text}");
    assert_eq!(read(&text).map(|read| read[0].to_string()), Ok(text), "{cpp}");
    (statements.join(" | "), help)
}

#[test]
fn a_pasted_call_of_a_service_is_shown_its_statements() {
    for (cpp, statements) in [
        ("Director::getInstance()->runWithScene(scene);", "run-scene scene"),
        ("CCDirector::sharedDirector()->replaceScene(pScene);", "replace-scene pScene"),
        ("_director->pushScene(Shop::createScene());", "create newShop | push-scene newShop"),
        ("ax::Director::getInstance()->popScene();", "pop-scene"),
        ("CCDirector::sharedDirector()->end();", "quit"),
        ("_director->end();", "quit"),
        ("_list.end();", "use _list"),
        (
            "hero->runAction(RepeatForever::create(Blink::create(1, 2)));",
            "create newRepeatForever | run-action hero newRepeatForever forever",
        ),
        (
            "runAction(CCRepeatForever::create(spin));",
            "create newRepeatForever | insert newRepeatForever spin | run-action this newRepeatForever forever",
        ),
        ("hero->stopAllActions();", "stop-actions hero"),
        ("scheduleUpdate();", "schedule this"),
        ("this->_hero->unscheduleUpdate();", "unschedule _hero"),
        ("_eventDispatcher->addEventListenerWithSceneGraphPriority(l, hero);", "listen hero"),
        (
            "Director::getInstance()->getEventDispatcher()->addEventListenerWithSceneGraphPriority(l->clone(), this);",
            "listen this",
        ),
        ("setTouchEnabled(true);", "listen this"),
        ("layer->setTouchEnabled( false );", "unlisten layer"),
        (
            "CCDirector::sharedDirector()->getTouchDispatcher()->removeDelegate(this);",
            "unlisten this",
        ),
        ("layer->removeChild(hero, false);", "remove-child layer hero no-cleanup"),
        ("layer->removeChild(hero, true);", "remove-child layer hero"),
        (
            "((CCNode*)sender)->removeFromParentAndCleanup(false);",
            "remove-from-parent sender no-cleanup",
        ),
        ("static_cast<Node*>(sender)->removeFromParent();", "remove-from-parent sender"),
        ("removeAllChildrenWithCleanup(false);", "remove-children this no-cleanup"),
        ("_map.insert(\"img/hero.png\", hero);", "put _map img/hero.png hero"),
        ("dict->setObject(hero, \"boss\");", "put dict boss hero"),
        ("_map.erase(\"boss\");", "erase-key _map boss"),
        ("dict->removeObjectForKey(\"boss\");", "erase-key dict boss"),
        ("cache->removeUnusedSpriteFrames();", "purge-unused cache"),
        (
            "newSprite->addChild(Sprite::create(\"a,b).png\"));",
            "create newSprite_ | add-child newSprite newSprite_",
        ),
        ("a->retain(); b->release();", "retain a | release b"),
        ("on-exit hero _label->stopAllActions();", "on-exit hero stop-actions _label"),
        ("on-done jump hero->removeFromParent();", "on-done jump remove-from-parent hero"),
        ("on-destroy a delete _b;", "on-destroy a delete _b"),
    ] {
        let (found, help) = advice(cpp);
        assert_eq!(found, statements, "{cpp}");
        assert!(!help.contains("; "), "{cpp}: {help}");
    }
}

#[test]
fn where_pasted_cpp_does_not_say_enough_the_help_says_what_is_open() {
    for (cpp, statements, note) in [
        ("hero->runAction(jump);", "run-action hero jump", "number of frames"),
        (
            "hero->runAction(MoveBy::create(1.5f, Vec2(0, 9)));",
            "create newMoveBy | run-action hero newMoveBy",
            "number of frames",
        ),
        (
            "hero->runAction(Sequence::create(fade, RemoveSelf::create(),",
            "create newSequence | insert newSequence fade | run-action hero newSequence",
            "`on-done newSequence remove-from-parent hero`",
        ),
        (
            "_director->replaceScene(TransitionFade::create(1, next));",
            "replace-scene next",
            "leave out transitions",
        ),
        (
            "dispatcher->addEventListenerWithFixedPriority(l, 1);",
            "listen NODE fixed",
            "for NODE, fill in",
        ),
        (
            "dispatcher->addTargetedDelegate(this, 0, true);",
            "listen this fixed",
            "registerWithTouchDispatcher",
        ),
        (
            "_eventDispatcher->removeEventListenersForTarget(hero);",
            "unlisten hero",
            "fixed listeners",
        ),
        ("_eventDispatcher->removeEventListener(_listener);", "unlisten NODE", "for NODE, fill in"),
        (
            "_listener = _eventDispatcher->addCustomEventListener(\"won\", [=](EventCustom*) {",
            "listen NODE fixed",
            "neither cleanup nor the node's death removes",
        ),
        ("dispatcher->removeCustomEventListeners(\"won\");", "unlisten NODE", "for each node"),
        ("setTouchEnabled(on);", "listen this", "`unlisten this` if `on` is false"),
        ("removeChild(hero, stop);", "remove-child this hero", "`no-cleanup` if `stop` is false"),
        ("getParent()->removeChild(this);", "remove-child PARENT this", "`getParent()` gives"),
        ("_all.insert(0, hero);", "put _all 0 hero", "a `Vector`, write `insert _all hero`"),
        ("_all.erase(name);", "erase-key _all name", "each value of `name`"),
        ("_all.insert(\"big boss\", hero);", "put _all KEY hero", "for KEY, fill in"),
        (
            "_director->getTextureCache()->removeUnusedTextures();",
            "purge-unused CACHE",
            "for CACHE",
        ),
        ("_hero = hero;", "set this _hero hero", "a raw pointer holds nothing"),
        (
            "level->boss = nullptr;",
            "set level boss null",
            "only for a `RefPtr` or a retaining setter",
        ),
        ("m_pHero = NULL;", "set this m_pHero null", "a raw pointer holds nothing"),
        ("_hero = Hero::create();", "create _hero", "add `set this _hero _hero`"),
        ("RefPtr<Node> guard = hero;", "retain hero", "`release hero` where `guard`"),
        ("auto other = hero;", "", "leave it out"),
        ("level->setBoss(hero);", "", "if the setter retains, write `set level Boss hero`"),
        ("hero->stopActionByTag(1);", "", "no statement stands for `stopActionByTag`"),
        ("on-touch x removeFromParent();", "on-touch x remove-from-parent x", "`this` to be `x`"),
        ("on-exit x _hero = nullptr;", "on-exit x set x _hero null", "a raw pointer"),
        ("on-touch x Director::getInstance()->end();", "quit", "a callback cannot `quit`"),
        ("void Hero::onEnter()", "", "`on-enter NAME`"),
        ("void onExit() override {", "", "`on-exit NAME`"),
        ("void Hero::update(float dt) {", "", "`on-update NAME`"),
        ("bool Hero::ccTouchBegan(CCTouch* t, CCEvent* e)", "", "`on-touch NAME`"),
        ("listener->onTouchEnded = [this](Touch*, Event*) {", "", "`on-touch NAME`"),
        ("Hero::~Hero()", "", "`on-destroy NAME`"),
        ("Node::onEnter();", "", "leave it out"),
        ("};", "", "leave braces out"),
    ] {
        let (found, help) = advice(cpp);
        assert_eq!(found, statements, "{cpp}");
        assert!(help.contains(note), "{cpp}: {help}");
        for (end, _) in cpp.char_indices() {
            fuzz::parser(&cpp.as_bytes()[..end]);
        }
    }
}

#[test]
fn a_call_that_may_hold_or_register_is_never_shown_as_a_use() {
    for (cpp, method) in [
        (
            "NotificationCenter::getInstance()->addObserver(this, sel, \"won\", NULL);",
            "addObserver",
        ),
        ("hero->cleanup();", "cleanup"),
        ("cleanup();", "cleanup"),
        ("on-exit x hero->cleanup();", "cleanup"),
        ("schedule([this](float) { step(); }, \"key\");", "schedule"),
        ("hero->scheduleOnce(schedule_selector(Hero::die), 1);", "scheduleOnce"),
        ("cache->addImageAsync(\"a.png\", CC_CALLBACK_1(Hud::loaded, this));", "addImageAsync"),
        ("_list.popBack();", "popBack"),
        ("_list.clear();", "clear"),
        ("_list.replace(0, hero);", "replace"),
        ("button->addClickEventListener([=](Ref*) {", "addClickEventListener"),
        ("box->setDelegate(this);", "setDelegate"),
        ("auto enemy = pool->getFreeEnemy();", "getFreeEnemy"),
        ("hero->explode();", "explode"),
    ] {
        let (statements, help) = advice(cpp);
        assert_eq!(statements, "", "{cpp}");
        let names_it = help.contains(&format!("for `{method}`"));
        assert!(help.starts_with("no statement") && names_it, "{cpp}: {help}");
    }
}

#[test]
fn what_is_no_call_of_the_engine_gets_no_statement() {
    let deep = format!("{}x{}->retain();", "(".repeat(50_000), ")".repeat(50_000));
    for text in
        ["_lives = 3;", "_on = true;", "a == b;", "a += b;", "_x = a + b;", "foo(a);", &deep]
    {
        assert!(!errors(text)[0].contains("C++"), "{text}");
    }
}

#[test]
fn all_errors_are_reported_at_once_up_to_the_limit() {
    assert_eq!(errors("nwe a | frame | use b | repeat 2").len(), 3);
    assert_eq!(errors(&"bogus | ".repeat(1000)).len(), MAX_ERRORS);
}

#[test]
fn limits_are_applied_without_expanding_anything() {
    let nested = |depth, times| {
        format!("{}frame | {}", format!("repeat {times} | ").repeat(depth), "end | ".repeat(depth))
    };
    assert!(read(nested(MAX_NESTING, 1).replace(" | ", "\n")).is_ok());
    assert!(read(nested(1, MAX_STEPS).replace(" | ", "\n")).is_ok());
    for text in [
        format!(
            "engine {} | frame",
            (0..33).map(|patch| format!("2.2.{patch} ")).collect::<String>()
        ),
        nested(MAX_NESTING + 1, 1),
        nested(1, MAX_STEPS + 1),
        nested(50, u64::MAX),
        "repeat 99999999999999999999999 | end | frame".to_owned(),
        "repeat 99999999 | repeat 0 | frame | end | end".to_owned(),
    ] {
        let found = errors(&text);
        assert!(found.len() == 1 && found[0].contains("limit"), "{found:?}");
    }
}

#[test]
fn engine_lines_hold_for_the_file_or_for_one_scenario() {
    let scenarios =
        read("engine 2.2 2.2\nscenario a\nscenario b\nengine 3.4, v3.5\nscenario c").unwrap();
    let rule_sets =
        |scenario: &Scenario| scenario.engines().iter().map(Engine::rule_set).collect::<Vec<_>>();
    let expected = [vec![RuleSet::V2_2], vec![RuleSet::V3_0, RuleSet::V3_5], vec![RuleSet::V2_2]];
    assert!(scenarios.iter().map(rule_sets).eq(expected));
    assert!(
        ["2.1", "3", "4.1", "3.17.2.1", "cocos"].iter().all(|name| name.parse::<Engine>().is_err())
    );
    assert_eq!("3.10".parse::<Engine>().unwrap().rule_set(), RuleSet::V3_5);
}

#[test]
fn names_bind_like_variables() {
    let ops = |text| support::program(RuleSet::V3_5, text).ops;
    assert_eq!(ops("new a;on-destroy a create a;use a"), ops("new a;on-destroy a create b;use b"));
    assert_eq!(ops("new a;repeat 2;use a;new a;end"), ops("new a;use a;new b;use b;new c"));
}

#[test]
fn a_long_run_is_printed_as_a_repeat() {
    let program =
        support::program(RuleSet::V3_5, "new a;repeat 20;retain a;autorelease a;end;retain a");
    let expected = "engine 3.17\nnew a\nrepeat 20\n  retain a\n  autorelease a\nend\nretain a\nexpect live a=22\n";
    assert_eq!(program.to_string(), expected);
    assert_eq!(Scenario::recording(&program), read(expected).unwrap()[0]);
}

#[test]
fn printing_and_reading_again_changes_nothing() {
    for file in
        ["tests/check/reports.pool", "tests/recorded/2.2.3.pool", "examples/two_startup_pools.pool"]
    {
        let bytes = std::fs::read(file).unwrap();
        assert!(read(&bytes).is_ok());
        fuzz::parser(&bytes);
    }
    assert_eq!(read(CLEAN).unwrap()[0].to_string(), CLEAN.replace(" # 注释", ""));
}

#[test]
fn a_number_sign_in_a_title_is_text_only_before_a_digit() {
    for (line, title) in [
        ("scenario Bug #12", "Bug #12"),
        ("  Scenario #1 and PR#2 # not this #3", "#1 and PR#2"),
        ("scenario 问题＃１２ // 注释", "问题＃１２"),
        ("scenario Bug # 12", "Bug"),
    ] {
        let scenarios = read(format!("{line}\nnew a #1 is a comment here")).unwrap();
        assert_eq!(scenarios[0].title(), Some(title));
        assert_eq!(read(scenarios[0].to_string()).unwrap(), scenarios);
    }
}

#[test]
fn axmols_version_numbers_do_not_select_the_rules_of_cocos2d_x() {
    use poolproof_harness::{Engine, RuleSet};
    for (written, title, rule_set) in [
        ("axmol-2.2.1", "Axmol 2.2.1", RuleSet::V3_5),
        ("Axmol_v3.0.0", "Axmol 3.0.0", RuleSet::V3_5),
        ("axmol1.0", "Axmol 1.0", RuleSet::V3_5),
        ("axmol", "Axmol", RuleSet::V3_5),
        ("2.2.1", "cocos2d-x 2.2.1", RuleSet::V2_2),
        ("cocos2d-x-3.0.0", "cocos2d-x 3.0.0", RuleSet::V3_0),
    ] {
        let engine: Engine = written.parse().unwrap();
        assert_eq!((engine.title().as_str(), engine.rule_set()), (title, rule_set));
        assert_eq!(engine.to_string().parse(), Ok(engine));
    }
    for unknown in ["axmol-", "axmol-9.0", "axmol-2.x", "2.9.0"] {
        assert!(unknown.parse::<Engine>().unwrap_err().to_string().contains("axmol-2.2.1"));
    }
}
