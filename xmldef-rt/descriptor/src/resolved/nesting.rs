//! What follows from how structs hold one another.

use super::{Declaration, Field};
use crate::graph::components;
use crate::index::TypeIndex;
use crate::model::Type;

/// The declarations of a model that is being built.
pub(super) struct Nesting<'m, 'a> {
    pub declarations: &'m mut [Declaration<'a>],
    /// Where each type id stands among them.
    pub index: &'m TypeIndex<'a>,
}

impl<'a> Nesting<'_, 'a> {
    /// Marks the recursive fields. Returns all positions, each after the structs that it holds
    /// outside containers, unless they hold it too.
    pub fn find_recursion(&mut self) -> Vec<usize> {
        let groups = self.groups(|field| field.value_type.as_struct());
        let mut group_numbers = vec![0; self.declarations.len()];
        for (number, group) in groups.iter().enumerate() {
            for &position in group {
                group_numbers[position] = number;
            }
        }
        for (declaration, own_group) in self.declarations.iter_mut().zip(&group_numbers) {
            let Declaration::Struct(body) = declaration else { continue };
            for field in &mut body.fields {
                if let Some(held) = field.value_type.as_struct() {
                    let held_group = group_numbers[self.index.position(held.type_id)];
                    field.is_recursive = field.can_be_unset() && held_group == *own_group;
                }
            }
        }
        groups.concat()
    }

    pub fn find_rules(&mut self) {
        let marks = self.spread(
            |field| !field.rules.is_empty(),
            |field| field.value_type.innermost().as_struct(),
        );
        for (declaration, has_rules) in self.declarations.iter_mut().zip(marks) {
            if let Declaration::Struct(body) = declaration {
                body.has_rules = has_rules;
            }
        }
    }

    pub fn find_initial_values(&mut self) {
        let marks = self.spread(
            |field| field.entity.is_some_and(|more| more.initial.is_some()),
            |field| field.value_type.as_struct().filter(|_| !field.can_be_unset()),
        );
        for (declaration, has_initial_values) in self.declarations.iter_mut().zip(marks) {
            if let Declaration::Struct(body) = declaration {
                body.has_initial_values = has_initial_values;
            }
        }
    }

    /// For each declaration, whether it or a struct that it reaches through `held` has a marked field.
    fn spread(
        &self,
        is_marked: fn(&Field<'a>) -> bool,
        held: fn(&Field<'a>) -> Option<&'a Type>,
    ) -> Vec<bool> {
        let mut marks = vec![false; self.declarations.len()];
        for group in self.groups(held) {
            let mut has_mark = false;
            for &position in &group {
                for field in self.fields(position) {
                    has_mark |= is_marked(field);
                    has_mark |=
                        held(field).is_some_and(|held| marks[self.index.position(held.type_id)]);
                }
            }
            for position in group {
                marks[position] = has_mark;
            }
        }
        marks
    }

    /// The positions that reach one another through `held`, innermost first.
    fn groups(&self, held: fn(&Field<'a>) -> Option<&'a Type>) -> Vec<Vec<usize>> {
        let mut edges = Vec::new();
        for position in 0..self.declarations.len() {
            for held in self.fields(position).iter().filter_map(held) {
                edges.push((position, self.index.position(held.type_id)));
            }
        }
        components(self.declarations.len(), &edges)
    }

    fn fields(&self, position: usize) -> &[Field<'a>] {
        self.declarations[position].as_struct().map_or(&[], |body| &body.fields)
    }
}
