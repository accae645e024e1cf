//! Structs, lists and maps inside properties.

use super::*;

const COUNTS: &str =
    "local counts = {}; for _, item in ipairs(self.quiver) do counts[#counts + 1] = item.count end
    return table.concat(counts, ',')";

fn with_three_arrows() -> Game {
    let mut game = Game::new();
    game.run("self.quiver = { { count = 3 }, { count = 1 }, { count = 2 } }; self.bag.axe = { count = 1 }");
    game
}

fn counts(game: &Game) -> Vec<u8> {
    game.values().base.quiver.iter().map(|item| item.count).collect()
}

#[test]
fn an_edit_at_any_depth_takes_effect_and_is_marked() {
    let mut game = with_three_arrows();
    game.world.take_changes(|_| {});
    game.run("self.bag.axe.count = 2; table.insert(self.bag.axe.marks, 'old'); local _ = self.quiver[1].count");
    let axe = &game.values().base.bag["axe"];
    assert_eq!((axe.count, &*axe.marks), (2, &["old".to_owned()][..]));

    let mut changed = Vec::new();
    game.world.take_changes(|changes| changed.extend_from_slice(changes.properties()));
    assert_eq!(changed, [SCHEMA.entity_type("Hero").unwrap().property("bag").unwrap()]);

    let charm =
        "local axe = self.bag.axe; axe.rune = 'fire'; axe.gem = 3; return axe.rune, axe.gem";
    assert_eq!(game.run(charm), "nil 3");
    assert_eq!(
        game.run("local none = self.held; self.held = {}; self.held.count = 4; return none"),
        "nil"
    );
    assert_eq!(game.values().base.held.unwrap().count, 4);
}

#[test]
fn a_wrong_edit_raises_there_with_its_path_and_changes_nothing() {
    let mut game = with_three_arrows();
    let before = game.values();
    for (edit, cause) in [
        (
            "self.bag.axe.count = 'two'",
            r#"cannot encode Hero.bag["axe"].count: expected an integer"#,
        ),
        ("self.bag.axe.count = 100", r#"invalid Hero.bag["axe"].count:"#),
        ("self.bag.axe.cuont = 1", "has no field `cuont`; did you mean `count`?"),
        ("self.bag.hat = { count = 100 }", r#"invalid Hero.bag["hat"].count:"#),
        ("self.bag[1] = {}", "Hero.bag[1]: expected a string"),
        ("self.bag = { axe = 1 }", r#"Hero.bag["axe"]: expected a table"#),
        ("self.bag = self.quiver", "Hero.bag: expected a string"),
        ("self.quiver[2].marks[1] = 5", "Hero.quiver[2].marks[1]: expected a string"),
        ("self.quiver[5] = {}", "has 3 items and no holes"),
        ("self.quiver.first = {}", "has no place `first`"),
        ("self.quiver[1] = nil", "use `table.remove`"),
        ("table.insert(self.quiver, nil)", "Hero.quiver[4]: expected a table"),
        ("self.quiver = { {}, {}, {}, {}, {} }", "invalid Hero.quiver:"),
        ("local loop = {}; loop.marks = loop; self.held = loop", "Hero.held.marks"),
        ("next(self.bag)", "table expected"),
        ("rawset(self.bag, 'hat', {})", "table expected"),
    ] {
        let caught = game.run(&format!("return pcall(function() {edit} end)"));
        assert!(caught.starts_with("false") && caught.contains(cause), "{edit}: {caught}");
        assert_eq!(game.values(), before, "{edit}");
    }
    game.assert_fails("self.quiver[4] = {}; table.insert(self.quiver, {})", "invalid Hero.quiver:");
    assert_eq!(game.run(COUNTS), "3,1,2");
}

#[test]
fn the_table_library_works_and_items_follow_their_moves() {
    let mut game = with_three_arrows();
    let sort = "local three = self.quiver[1]
        table.sort(self.quiver, function(a, b) return a.count < b.count end)
        table.insert(self.quiver, 1, { count = 9 })
        local removed = table.remove(self.quiver, 2)
        three.count = 30
        return removed.count, type(removed), #self.quiver, three";
    assert_eq!(game.run(sort), "1 table 3 Hero.quiver[3]");
    assert_eq!(counts(&game), [9, 2, 30]);

    game.run("local quiver = self.quiver; quiver[1], quiver[3] = quiver[3], quiver[1]; quiver[#quiver] = nil");
    assert_eq!(counts(&game), [30, 2]);

    let numbers =
        "self.scores = { 5, 3, 4 }; table.sort(self.scores); table.move(self.scores, 1, 2, 3)
        return table.concat(self.scores, ''), table.remove(self.scores), table.unpack(self.scores)";
    assert_eq!(game.run(numbers), "3434 4 3 4 3");
    assert_eq!(game.run("self.scores = {}; return table.remove(self.scores)"), "nil");

    let walk = "self.bag.pan = {}; self.bag.cup = {}; self.bag.hat = {}
        local seen = {}
        for name in pairs(self.bag) do seen[#seen + 1] = name; self.bag.hat = nil end
        for field in pairs(self.bag.axe) do seen[#seen + 1] = field end
        return #self.bag, table.concat(seen, ',')";
    assert_eq!(game.run(walk), "3 axe,cup,pan,count,marks");

    let meddle = "table.sort(self.quiver, function() self.quiver[1] = {}; return false end)";
    game.assert_fails(meddle, "edited while it was being sorted");
}

#[test]
fn a_removed_item_raises_and_never_reaches_another() {
    let mut game = with_three_arrows();
    for (body, cause) in [
        (
            "local first = self.quiver[1]; table.remove(self.quiver, 1); first.count = 7",
            "has been removed",
        ),
        (
            "local marks = self.bag.axe.marks; self.bag.axe = nil; self.bag.axe = {}; marks[1] = 'x'",
            "has been removed",
        ),
        (
            "local axe = self.bag.axe; self.bag.axe = { count = 5 }; return axe.count",
            "has been replaced",
        ),
        ("local bag = self.bag; self.bag = {}; bag.hat = {}", "has been replaced"),
        (
            "local axe = self.bag.axe; self.bag.axe = nil; self.cell:act{}; self.held = axe",
            "has been removed",
        ),
    ] {
        game.assert_fails(body, cause);
    }
    game.run("local axe = self.bag.axe; self.bag.axe = nil; self.held = axe; self.bag = self.bag");
    assert_eq!(game.values().base.held.unwrap().count, 1);
    assert!(game.values().base.bag.is_empty());
}

#[test]
fn an_assignment_and_an_argument_are_copies() {
    let mut game = with_three_arrows();
    let body = "local kit = { count = 5 }; self.bag.kit = kit; self.held = self.bag.kit; self.held.count = 6
        self.base:stow{ items = { self.bag.axe, self.held } }
        self.bag.axe.count = 50
        local copy = xmldef.copy({ self.bag })[1]; copy.kit.count = 0
        return kit.count, self.bag.kit.count, next(copy.kit.marks)";
    assert_eq!(game.run(body), "5 5 nil");
    assert_eq!(counts(&game), [1, 6]);
}

#[test]
fn an_edit_around_a_nested_call_takes_effect_or_raises() {
    let mut game = with_three_arrows();
    let in_lua = "local axe = self.bag.axe; axe.count = 2
        local seen = self.cell:act{ text = 'self.bag.axe.count = self.bag.axe.count * 10; return self.bag.axe.count' }
        axe.count = axe.count + 1
        return seen.text";
    assert_eq!(game.run(in_lua), "20");
    assert_eq!(game.values().base.bag["axe"].count, 21);

    let lend = "xmldef.create('Bank').base:lend{ hero = self.id }";
    assert_eq!(
        game.run(&format!("self.bag.hat = {{}}; return {lend}.text, #self.bag")),
        "axe,hat 3"
    );
    game.assert_fails(&format!("local axe = self.bag.axe; {lend}; axe.count = 3"), "read it again");

    // The callee's edit is undone, and the caller's before it is not.
    let refused = "self.bag.axe.count = 5
        self.base:run{ text = 'self.bag.axe.count = 6; return nil, \"TooPoor\"' }
        pcall(xmldef.turn, function() self.bag.axe.count = 7; error('no') end)
        return self.bag.axe.count";
    assert_eq!(game.run(refused), "5");
    assert_eq!(game.values().base.bag["axe"].count, 5);
}

#[test]
fn an_edit_after_a_wait_takes_effect_or_raises() {
    let mut game = with_three_arrows();
    let late_edit =
        "local arrow = self.quiver[3]; arrow.count = 4; xmldef.sleep(1); arrow.count = 5";
    let answer = game.start(late_edit);
    assert_eq!(counts(&game), [3, 1, 4]);
    game.run("table.remove(self.quiver, 1)");
    game.pass(1);
    assert_eq!(answer.try_recv(), Ok(Ok(String::new())));
    assert_eq!(counts(&game), [1, 5]);

    let answer = game.start("local arrow = self.quiver[1]; xmldef.sleep(1); arrow.count = 9");
    game.world.base(game.hero).unwrap().edit_quiver().remove(0);
    game.pass(1);
    assert_eq!(answer.try_recv(), Ok(Err(LocalAskError::Undelivered)));
    assert!(game.log.take().contains("`Hero.quiver[1]` has changed"));
    assert_eq!(counts(&game), [5]);
}

#[test]
fn filling_a_list_allocates_in_proportion_to_its_length() {
    let mut game = Game::new();
    let mut bytes = |length: u32| {
        let fill = format!("self.scores = {{}}; for at = 1, {length} do self.scores[at] = at end");
        allocation_counter::measure(|| _ = game.run(&fill)).bytes_total
    };
    bytes(1);
    assert!(bytes(8000) < 8 * bytes(2000));
}

#[test]
fn random_edits_leave_what_they_leave_in_a_plain_table() {
    let mut game = Game::new();
    game.run("math.randomseed(7); xmldef.state.model = { scores = {}, bag = {} }");
    let edit = "for _ = 1, 8 do
            local choice, number, name = math.random(6), math.random(0, 99), 'item' .. math.random(4)
            for _, target in ipairs{ self, xmldef.state.model } do
                local scores, bag = target.scores, target.bag
                if choice == 1 then table.insert(scores, number % (#scores + 1) + 1, number)
                elseif choice == 2 and #scores > 0 then table.remove(scores, number % #scores + 1)
                elseif choice == 3 then table.sort(scores)
                elseif choice == 4 then bag[name] = { count = number, marks = {} }
                elseif choice == 5 and bag[name] then table.insert(bag[name].marks, name)
                elseif number < 30 then bag[name] = nil end
            end
        end
        local items = {}
        for name, item in pairs(xmldef.state.model.bag) do items[#items + 1] = name .. item.count .. #item.marks end
        table.sort(items)
        return table.concat(xmldef.state.model.scores, ', '), table.concat(items)";
    for _ in 0..60 {
        let expected = game.run(edit);
        let base = game.values().base;
        let scores = Vec::from_iter(base.scores.iter().map(i32::to_string)).join(", ");
        let describe =
            |(name, item): (&String, &Item)| format!("{name}{}{}", item.count, item.marks.len());
        assert_eq!(
            format!("{scores} {}", String::from_iter(base.bag.iter().map(describe))),
            expected
        );
    }
}
