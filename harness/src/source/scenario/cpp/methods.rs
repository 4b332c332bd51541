//! The engine's methods that have no statement of their own.

/// Calls that hold, free or register in a way that no statement mirrors, and what comes nearest.
const WITHOUT_STATEMENT: [(&str, &str); 11] = [
    (
        "stopAction stopActionByTag stopAllActionsByTag stopActionsByFlags",
        "`stop-actions NODE` stops all of a node's actions",
    ),
    (
        "schedule scheduleOnce scheduleSelector scheduleScriptFunc unschedule unscheduleSelector unscheduleScriptEntry",
        "the rules leave out timers, and `schedule` and `unschedule` are for `update`",
    ),
    (
        "addImageAsync addSpriteFramesWithFileAsync createAsync unbindImageAsync unbindAllImageAsync performFunctionInCocosThread runOnAxmolThread",
        "the rules leave out work that ends later, so nothing checks that its callback's target still lives",
    ),
    (
        "addObserver removeObserver removeAllObservers",
        "the rules leave out observers, which do not retain their target and outlive it; from 3.0, `listen NODE fixed` dangles in the same way until `unlisten NODE`",
    ),
    (
        "postNotification dispatchEvent dispatchCustomEvent",
        "the rules send no event but `touch NODE`, so mirror what each listener does",
    ),
    (
        "cleanup",
        "`stop-actions NODE` and `unschedule NODE` do its work for one node, so it takes both for each descendant too",
    ),
    ("popToRootScene popToSceneStackLevel", "`pop-scene` pops one scene"),
    ("clear removeAllObjects", "`erase` and `erase-key` remove one item each"),
    ("popBack removeLastObject removeObjectAtIndex", "`erase` takes the item by name"),
    ("removeAllEventListeners removeAllDelegates", "`unlisten NODE` is for one node"),
    ("push_back emplace_back emplace", "a `std` container of raw pointers holds nothing"),
];

/// Properties whose `get`, `is` and `set` methods change no object's lifetime.
const PLAIN_PROPERTIES: &str = "Position PositionX PositionY Scale ScaleX ScaleY Rotation SkewX SkewY \
    AnchorPoint ContentSize Visible Opacity Color Tag Name FlipX FlipY FlippedX FlippedY";

/// Other methods that only read their object.
const READERS: &str = "getParent getScene getChildren getChildrenCount getChildByTag getChildByName \
    getBoundingBox boundingBox getTexture getString isRunning getReferenceCount retainCount \
    convertToNodeSpace convertToWorldSpace count size empty at front back begin end contains \
    containsObject objectAtIndex objectForKey";

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// What to say of `method`, if it is known that no statement stands for it.
pub(super) fn nearest_statement(method: &str) -> Option<&'static str> {
    let found = WITHOUT_STATEMENT.iter().find(|(methods, _)| lists(methods, method));
    found.map(|&(_, nearest)| nearest)
}

/// Whether `method` is known to hold, free and register nothing.
pub(super) fn is_plain_use(method: &str) -> bool {
    let property = ["get", "is", "set"].iter().find_map(|prefix| method.strip_prefix(prefix));
    lists(READERS, method) || property.is_some_and(|property| lists(PLAIN_PROPERTIES, property))
}
