//! The names and utypes that members take, and which of them may not be taken twice.

use std::collections::{HashMap, HashSet};

use xmldef_descriptor::{EngineIds, Side};

use super::{Loader, option};
use crate::frontend::entities::markup::{Node, Word};
use crate::source::Span;

/// The engine's list lacks a comma, which joins `component` and `databaseID`.
const RESERVED_NAMES: &str = "id position direction spaceID autoLoad cell base client cellData className \
    componentdatabaseID isDestroyed shouldAutoArchive shouldAutoBackup __ACCOUNT_NAME__ __ACCOUNT_PASSWORD__ \
    clientAddr clientEnabled hasClient roundTripTime timeSinceHeardFromClient allClients hasWitness isWitnessed \
    otherClients topSpeed topSpeedY interface";

/// One counter for the whole project, which steps over the utypes that were asked for.
#[derive(Default)]
pub(super) struct Utypes {
    last: u16,
    asked_for: HashSet<u32>,
}

/// What a module's members have taken, and where.
#[derive(Default)]
pub(super) struct Claims {
    names: HashMap<(String, Role), Span>,
    /// By whether it is a method's.
    utypes: HashMap<(bool, u16), Span>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Property(Side),
    Method(Side),
    Slot,
}

impl Role {
    pub const PROPERTIES: [Self; 3] =
        [Self::Property(Side::Base), Self::Property(Side::Cell), Self::Property(Side::Client)];
    pub const METHODS: [Self; 3] =
        [Self::Method(Side::Base), Self::Method(Side::Cell), Self::Method(Side::Client)];
}

impl Utypes {
    /// Takes the utype that a `<Utype>` asks for, if it is in range.
    fn ask_for(&mut self, number: i128) -> Option<u16> {
        let utype = u16::try_from(number).ok()?;
        self.asked_for.insert(utype.into());
        Some(utype)
    }

    /// Takes the next utype that nobody has asked for, if one is left.
    fn next_free(&mut self) -> Option<u16> {
        let mut utype = self.last.checked_add(1)?;
        while self.asked_for.contains(&utype.into()) {
            utype = utype.checked_add(1)?;
        }
        self.last = utype;
        Some(utype)
    }
}

impl Loader<'_, '_> {
    pub(super) fn check_not_reserved(&mut self, name: &Word) {
        if !RESERVED_NAMES.split_whitespace().any(|reserved| reserved == name.text) {
            return;
        }
        // The list has grown from version to version.
        if self.is_version_1 {
            let fault = format!("KBEngine 2 keeps the name `{}` for itself", name.text);
            self.files.report.warning(name.span, fault);
        } else {
            let fault = format!("KBEngine keeps the name `{}` for itself", name.text);
            self.files.report.error(name.span, fault);
        }
    }

    /// Takes `name` in each of `roles`, and reports a member that has it as one of `rivals`.
    ///
    /// Returns whether the member is kept. KBEngine 1 keeps the first of two in the same role,
    /// and lets a method have a property's name.
    pub(super) fn claim_name(
        &mut self,
        at: usize,
        name: &Word,
        rivals: &[Role],
        roles: &[Role],
    ) -> bool {
        let module = &mut self.modules[at];
        let names = &mut module.claims.names;
        let mut rivals = rivals.iter().filter(|rival| !self.is_version_1 || roles.contains(rival));
        if let Some(&first) = rivals.find_map(|role| names.get(&(name.text.clone(), *role))) {
            let fault = format!(
                "`{}` already has a member called `{}`",
                module.definition.name.text, name.text
            );
            let report = &mut self.files.report;
            if self.is_version_1 {
                report.warning(name.span, fault).also(first, "the first one counts");
                return false;
            }
            let draft = report.error(name.span, fault);
            if first == name.span {
                draft.help("this file is included twice");
            } else {
                draft
                    .also(first, "first declared here")
                    .help("KBEngine lets nothing be overridden");
            }
        }
        for role in roles {
            names.insert((name.text.clone(), *role), name.span);
        }
        true
    }

    pub(super) fn utype(&mut self, at: usize, node: &Node, is_method: bool) -> Option<EngineIds> {
        let written = option(node, "Utype");
        let asked = written.map_or(0, |word| self.integer(word));
        let span = written.map_or(node.span(), |word| word.span);
        let utypes = if is_method { &mut self.method_utypes } else { &mut self.property_utypes };
        let utype = if asked > 0 || asked < 0 && is_method {
            utypes.ask_for(asked)
        } else {
            utypes.next_free()
        };
        let Some(utype) = utype else {
            self.files.report.error(span, "a utype must be from 1 to 65535");
            return None;
        };
        let module = &mut self.modules[at];
        if let Some(first) =
            module.claims.utypes.insert((is_method, utype), span).filter(|first| *first != span)
        {
            let fault = format!("`{}` has the utype {utype} twice", module.definition.name.text);
            self.files.report.error(span, fault).also(first, "this has it too");
        }
        let mut ids = EngineIds::default();
        ids.id = utype;
        Some(ids)
    }
}
