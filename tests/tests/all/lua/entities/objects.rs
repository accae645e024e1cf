//! An engine's definitions: parents that a script names, and `implementedBy`.

use relic::entities::keeper::{self, Keeper};

use super::*;

#[allow(dead_code)]
mod relic {
    xmldef_macros::include_xmldef!("schemas/relic/entities.xml");
}

const KEEPER: &str = r#"
    local Person = require("base.Person")
    local Keeper = xmldef.extend(Person, { wave = function() return "wave" end })
    function Keeper:run(arguments)
        xmldef.state.result = tostring((load("local self, Stack = ...; " .. arguments.arg0)(self, require("items").Stack)))
    end
    function Keeper:shelve(arguments)
        arguments.arg0:add(1)
        table.insert(self.shelf, arguments.arg0)
    end
    return Keeper
"#;

/// Its fields are not those of the dict.
const ITEMS: &str = r#"
    local Stack = {}
    Stack.__index = Stack
    function Stack.new(amount) return setmetatable({ amount = amount, inside = { marks = {} } }, Stack) end
    function Stack:add(amount) self.amount = self.amount + amount end
    function Stack:__tostring() return "a stack of " .. self.amount end
    function Stack.createObjFromDict(dict) return setmetatable({ amount = dict.count, inside = { marks = dict.marks } }, Stack) end
    function Stack.getDictFromObj(stack) return { count = stack.amount, marks = stack.inside.marks } end
    function Stack.isSameType(value) return getmetatable(value) == Stack end
    return { Stack = Stack }
"#;

struct Vault {
    world: World,
    scripts: LoadedScripts,
    keeper: Ref<Keeper>,
    log: Log,
}

fn scripts(items: &str) -> Scripts {
    let person = "return { greet = function(self) self.greetings = self.greetings + 1 end }";
    let texts =
        [("base/Keeper.lua", KEEPER), ("base/Person.lua", person), ("user_type/items.lua", items)];
    patient(Scripts::texts(texts))
}

impl Vault {
    fn new() -> Self {
        let mut world = World::new(&relic::entities::SCHEMA);
        let scripts = scripts(ITEMS).install(&mut world, relic::DESCRIPTOR).unwrap();
        let keeper = world.create(Keeper::default());
        Self { world, scripts, keeper, log: Log::capture() }
    }

    /// What `body` returns, or else what it logs.
    fn run(&mut self, body: &str) -> String {
        self.world.base_of(self.keeper).call(keeper::base::Run { arg0: body.into() });
        self.world.tick();
        let log = self.log.take();
        if log.is_empty() {
            self.scripts.lua().load("xmldef.state.result").eval().unwrap()
        } else {
            log
        }
    }

    fn values(&self) -> &keeper::BaseProperties {
        &self.world.get(self.keeper).unwrap().base
    }
}

#[test]
fn a_script_inherits_from_those_that_it_names() {
    let mut vault = Vault::new();
    assert_eq!(vault.run("self.base:greet(); return self:wave()"), "wave");
    assert_eq!(vault.values().greetings, 1);
}

#[test]
fn a_dict_is_the_users_object_in_properties_and_arguments() {
    let mut vault = Vault::new();
    assert_eq!(vault.run("self.purse:add(5); return Stack.isSameType(self.purse)"), "true");
    assert_eq!(
        vault.run("table.insert(self.purse.inside.marks, 'old'); return self.purse"),
        "a stack of 5"
    );
    assert_eq!((vault.values().purse.count, vault.values().purse.marks.len()), (5, 1));

    vault
        .run("self.shelf = { Stack.new(1), { count = 2 } }; self.base:shelve{ arg0 = self.purse }");
    vault.run("self.shelf[2]:add(10); table.sort(self.shelf, function(a, b) return a.amount > b.amount end)");
    assert_eq!(
        vault.run(
            "self.shelf[3]:add(1); self.purse = self.shelf[3]; return table.remove(self.shelf)"
        ),
        "a stack of 2"
    );
    assert_eq!(Vec::from_iter(vault.values().shelf.iter().map(|stack| stack.count)), [12, 6]);
    assert_eq!(vault.values().purse.count, 2);
    assert_eq!(
        vault.run("local copy = xmldef.copy(self.purse); copy:add(9); return self.purse"),
        "a stack of 2"
    );
}

#[test]
fn an_edit_of_an_object_takes_effect_or_raises() {
    let mut vault = Vault::new();
    vault.run("xmldef.state.marks = self.purse.inside.marks");
    vault.run("xmldef.state.marks[1] = 'late'");
    assert_eq!(vault.values().purse.marks, ["late"]);

    assert!(vault.run("self.purse:add(300)").contains("Keeper.purse.count: 300 is out of range"));
    assert_eq!(vault.run("return self.purse"), "a stack of 0");
    assert!(vault.run("xmldef.state.marks[1] = 'lost'").contains("read it again"));

    vault.run("xmldef.state.purse = self.purse");
    vault.scripts.reload().unwrap();
    assert!(vault.run("xmldef.state.purse:add(1)").contains("read it again"));
    assert_eq!(vault.run("return Stack.isSameType(self.purse)"), "true");
    assert_eq!(vault.values().purse.marks, ["late"]);
}

#[test]
fn a_module_that_lacks_a_hook_is_a_fault() {
    for (items, fault) in [
        (
            "return { Stack = { isSameType = print, getDictFromObj = print } }",
            "`items.Stack` has no function `createObjFromDict`",
        ),
        ("return {}", "`implementedBy` names `items.Stack`, but there is no `Stack`"),
    ] {
        let error = scripts(items)
            .install(&mut World::new(&relic::entities::SCHEMA), relic::DESCRIPTOR)
            .unwrap_err();
        assert_eq!(error.faults(), [format!("user_type/items.lua:1: {fault}")]);
    }
}
