//! An entity with its components as clients see it: flat lists of members, in name order.

use super::definition::{CELL, CLIENT, Node, SERVER_SIDES};
use super::schema::{Callers, Kind, Schema};

/// A set of an entity's detail levels, or one of the two bits below.
pub(super) type Levels = u32;

/// The level that has no radius.
pub(super) const EVERYWHERE: Levels = 1 << 31;
/// The level in which the entity's own client is, and no other.
pub(super) const OWNER: Levels = 1 << 30;
/// A level beyond these has no radius either.
const MAX_RINGS: usize = 30;

/// A property or a method, by its place in the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub node: Node,
    pub side: usize,
    pub position: usize,
}

pub(super) struct Shown {
    /// Such as `hp`, `combat.hp`, or for an exposed method `cell.say`.
    pub name: String,
    pub address: Address,
    /// A property is sent to whoever is in one of these.
    pub levels: Levels,
}

/// A detail level, as squared distances.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ring {
    pub enter: f32,
    pub leave: f32,
}

pub(super) struct Layout {
    /// The kind of each node.
    pub nodes: Vec<(usize, &'static Kind)>,
    /// Its number on the wire, if clients see it.
    pub number: Option<usize>,
    pub properties: Vec<Shown>,
    pub client_methods: Vec<Shown>,
    pub exposed: Vec<Shown>,
    /// By node and position: the number of a property, and of a client method.
    pub property_numbers: Vec<Vec<Option<usize>>>,
    pub method_numbers: Vec<Vec<Option<usize>>>,
    /// Bit `n` of [`Levels`] is ring `n`.
    pub rings: Vec<Ring>,
    /// Who sees the position, yaw, pitch and roll change.
    pub volatile: [Levels; 4],
    pub has_pose: bool,
}

impl Layout {
    /// One for each kind.
    pub fn all(schema: &Schema) -> Vec<Self> {
        let mut numbers = 0..;
        let layouts = schema.kinds.iter().enumerate().map(|(position, kind)| {
            let is_shown = kind.replica.is_some() && !kind.is_component;
            Self::new(schema, position, is_shown.then(|| numbers.next()).flatten())
        });
        layouts.collect()
    }

    fn new(schema: &Schema, position: usize, number: Option<usize>) -> Self {
        let kind = &schema.kinds[position];
        let held = [position].into_iter().chain(kind.slots.iter().map(|(_, held)| *held));
        let nodes: Vec<_> = held.map(|held| (held, &schema.kinds[held])).collect();
        let prefixes = [String::new()]
            .into_iter()
            .chain(kind.slots.iter().map(|(name, _)| format!("{name}.")));
        let mut rings = Vec::new();
        let [mut properties, mut client_methods, mut exposed] = <[Vec<Shown>; 3]>::default();

        for (node, (prefix, (_, kind))) in prefixes.zip(&nodes).enumerate() {
            if number.is_none() || kind.replica.is_none() {
                continue;
            }
            let shown = |name: &str, side, position, levels| Shown {
                name: format!("{prefix}{name}"),
                address: Address { node, side, position },
                levels,
            };
            for (at, property) in kind.properties.iter().enumerate() {
                let others = if property.others { level(&mut rings, property.level) } else { 0 };
                let levels = others | if property.own { OWNER } else { 0 };
                properties.extend((levels != 0).then(|| shown(property.name, CLIENT, at, levels)));
            }
            let methods = kind.methods[CLIENT].iter().enumerate();
            client_methods.extend(methods.map(|(at, method)| shown(method.name, CLIENT, at, 0)));
            for (side, side_name) in SERVER_SIDES {
                let methods = kind.methods[side].iter().enumerate();
                let methods = methods.filter(|(_, method)| method.callers != Callers::Servers);
                exposed.extend(methods.map(|(at, method)| {
                    shown(&format!("{side_name}.{}", method.name), side, at, 0)
                }));
            }
        }
        for list in [&mut properties, &mut client_methods, &mut exposed] {
            list.sort_by(|a, b| a.name.cmp(&b.name));
        }
        let volatile = kind.volatile.map(|distance| {
            OWNER | distance.map_or(0, |distance| level(&mut rings, Some((distance, 0.0))))
        });
        Self {
            property_numbers: numbers(&nodes, |kind| kind.properties.len(), &properties),
            method_numbers: numbers(&nodes, |kind| kind.methods[CLIENT].len(), &client_methods),
            nodes,
            number,
            properties,
            client_methods,
            exposed,
            rings,
            volatile,
            has_pose: kind.parts[CELL],
        }
    }

    pub fn kind(&self) -> &'static Kind {
        self.nodes[0].1
    }

    /// The three lists, in the order of the name table.
    pub fn lists(&self) -> [&[Shown]; 3] {
        [&self.properties, &self.client_methods, &self.exposed]
    }

    /// The levels of a viewer at this squared distance, who was in `before`.
    #[inline]
    pub fn levels_at(&self, distance: f32, before: Levels) -> Levels {
        self.rings.iter().enumerate().fold(EVERYWHERE, |levels, (bit, ring)| {
            let limit = if before >> bit & 1 == 1 { ring.leave } else { ring.enter };
            levels | Levels::from(distance <= limit) << bit
        })
    }
}

/// One line for each entity that clients see: `Avatar|hp,name|onSaid|cell.say`.
pub(super) fn name_table(layouts: &[Layout]) -> String {
    let lines = layouts.iter().filter(|layout| layout.number.is_some()).map(|layout| {
        let names = |list: &[Shown]| Vec::from_iter(list.iter().map(|it| &*it.name)).join(",");
        format!("{}|{}\n", layout.kind().name, layout.lists().map(names).join("|"))
    });
    lines.collect()
}

fn level(rings: &mut Vec<Ring>, level: Option<(f32, f32)>) -> Levels {
    let ring = level.map(|(radius, hysteresis)| Ring {
        enter: radius.powi(2),
        leave: (radius + hysteresis).powi(2),
    });
    let Some(ring) = ring.filter(|ring| ring.enter.is_finite()) else { return EVERYWHERE };
    if !rings.contains(&ring) && rings.len() < MAX_RINGS {
        rings.push(ring);
    }
    rings.iter().position(|known| *known == ring).map_or(EVERYWHERE, |bit| 1 << bit)
}

fn numbers(
    nodes: &[(usize, &Kind)],
    count: impl Fn(&Kind) -> usize,
    list: &[Shown],
) -> Vec<Vec<Option<usize>>> {
    let mut numbers: Vec<_> = nodes.iter().map(|(_, kind)| vec![None; count(kind)]).collect();
    for (number, Shown { address, .. }) in list.iter().enumerate() {
        numbers[address.node][address.position] = Some(number);
    }
    numbers
}
