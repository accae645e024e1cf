//! A query on a generated entity type.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::page::{Cursor, Page};
use super::untyped::{UntypedFound, UntypedQuery};
use crate::base::RowRef;
use crate::entity::Entity;
use crate::message::Member;
use crate::message::member::Variants;
use crate::store::error::Result;
use crate::store::row_id::RowId;

/// A property of the entity `E` whose values are of the type `T`.
///
/// It is a variant of the entity's `Property` with no value, such as `avatar::Property::Gold`. That
/// of a component comes with the name of its slot, as in `("combat", combat::Property::Power)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a property of `{E}` that holds a `{T}`",
    note = "name a variant of its `Property` with no value, such as `Property::Gold`"
)]
pub trait QueryProperty<E, T> {
    /// The enum `Property` of the entity, or of the component.
    type Member: Member;

    /// The variant that holds `value`.
    fn with(&self, value: T) -> Self::Member;

    /// The slot of the component that has the property, unless the entity itself has.
    fn slot(&self) -> Option<&str>;
}

impl<E: Entity, T, F: Fn(T) -> E::Property> QueryProperty<E, T> for F {
    type Member = E::Property;

    fn with(&self, value: T) -> E::Property {
        self(value)
    }

    fn slot(&self) -> Option<&str> {
        None
    }
}

impl<E: Entity, T, P: Member, F: Fn(T) -> P> QueryProperty<E, T> for (&str, F) {
    type Member = P;

    fn with(&self, value: T) -> P {
        self.1(value)
    }

    fn slot(&self) -> Option<&str> {
        Some(self.0)
    }
}

/// Finds stored entities by their indexed properties, without loading them or claiming a [`Row`](crate::store::Row).
///
/// It sees every write that was queued before it is run, and no later one. A property with no
/// index is a [`Schema`](crate::store::StoreErrorKind::Schema) error then.
///
/// ```
/// # mod game { xmldef_macros::include_xmldef!("doc-schema/world/manifest.xml"); }
/// use game::entities::avatar::{Avatar, Property};
///
/// # #[tokio::main]
/// # async fn main() -> Result<(), xmldef_rt::store::StoreError> {
/// # let store = xmldef_rt::store::Store::open("sqlite::memory:", game::DESCRIPTOR).await?;
/// let mut ann = Avatar::default();
/// ann.cell.name = "Ann".into();
/// ann.base.gold = 50;
/// let row = store.create(&ann).await?;
///
/// let richest = store.query::<Avatar>().descending(Property::Gold).select(Property::Name);
/// let top_ten = richest.fetch(10).await?.rows;
/// assert_eq!(top_ten[0].get(Property::Name).unwrap(), "Ann");
/// assert_eq!(richest.rank(row.id()).await?, Some(1));
/// assert_eq!(richest.range(Property::Gold, 100..).count().await?, 0);
/// # Ok(())
/// # }
/// ```
#[must_use = "nothing is read until `fetch`, `count` or `rank`"]
pub struct Query<E> {
    untyped: UntypedQuery,
    entity: PhantomData<fn() -> E>,
}

/// A row that a [`Query`] has found.
pub struct Found<E> {
    untyped: UntypedFound,
    entity: PhantomData<fn() -> E>,
}

impl<E: Entity> Query<E> {
    pub(in crate::store) fn new(untyped: UntypedQuery) -> Self {
        Self { untyped, entity: PhantomData }
    }

    /// Keeps the rows that have this value of an indexed property.
    pub fn equal<T: Default>(self, property: impl QueryProperty<E, T>, value: T) -> Self {
        Self::new(self.untyped.equal(&name_of(&property), &property.with(value).encode_to_vec()))
    }

    /// Keeps the rows whose value of an indexed property is set, and lies within `range`.
    pub fn range<T: Clone + Default>(
        self,
        property: impl QueryProperty<E, T>,
        range: impl RangeBounds<T>,
    ) -> Self {
        let encode = |value: &T| property.with(value.clone()).encode_to_vec();
        let bounds = (range.start_bound().map(encode), range.end_bound().map(encode));
        Self::new(self.untyped.range(&name_of(&property), bounds))
    }

    /// Orders the rows that are equal so far by an indexed property, with the least value first.
    pub fn ascending<T: Default>(self, property: impl QueryProperty<E, T>) -> Self {
        Self::new(self.untyped.ascending(&name_of(&property)))
    }

    /// Orders the rows that are equal so far by an indexed property, with the greatest value first.
    pub fn descending<T: Default>(self, property: impl QueryProperty<E, T>) -> Self {
        Self::new(self.untyped.descending(&name_of(&property)))
    }

    /// Makes each row that is found have a persistent property, which needs no index.
    pub fn select<T: Default>(self, property: impl QueryProperty<E, T>) -> Self {
        Self::new(self.untyped.select(&name_of(&property)))
    }

    /// Makes [`fetch`](Self::fetch) go on where a page of a query with the same order has ended.
    pub fn after(self, cursor: Cursor) -> Self {
        Self::new(self.untyped.after(cursor))
    }

    /// Reads at most `limit` rows.
    pub fn fetch(
        &self,
        limit: u32,
    ) -> impl Future<Output = Result<Page<Found<E>>>> + Send + use<E> {
        let page = self.untyped.fetch(limit);
        async move {
            let Page { rows, next } = page.await?;
            let rows = rows.into_iter().map(|untyped| Found { untyped, entity: PhantomData });
            Ok(Page { rows: rows.collect(), next })
        }
    }

    /// Counts the rows.
    pub fn count(&self) -> impl Future<Output = Result<u64>> + Send + use<E> {
        self.untyped.count()
    }

    /// Finds the place of the row `id` in the order, from 1. It has none unless it is among the rows.
    pub fn rank(&self, id: RowId) -> impl Future<Output = Result<Option<u64>>> + Send + use<E> {
        self.untyped.rank(id)
    }
}

impl<E: Entity> Found<E> {
    /// The row's id.
    pub fn id(&self) -> RowId {
        self.untyped.id()
    }

    /// The `row[T]` that names the row.
    pub fn row(&self) -> RowRef<E> {
        self.id().into()
    }

    /// The value of a property, if the query selects it or is ordered by it.
    pub fn get<T: Clone + Default + 'static, P: QueryProperty<E, T>>(
        &self,
        property: P,
    ) -> Option<T> {
        let bytes = self.untyped.get(&name_of(&property))?;
        let member = P::Member::decode(property.with(T::default()).name(), bytes).ok()?;
        member.value()?.downcast_ref().cloned()
    }
}

/// Such as `gold` or `combat.power`.
fn name_of<E, T: Default>(property: &impl QueryProperty<E, T>) -> String {
    let name = property.with(T::default()).name();
    match property.slot() {
        Some(slot) => format!("{slot}.{name}"),
        None => name.into(),
    }
}

impl<E> Clone for Query<E> {
    fn clone(&self) -> Self {
        Self { untyped: self.untyped.clone(), entity: PhantomData }
    }
}

impl<E> Clone for Found<E> {
    fn clone(&self) -> Self {
        Self { untyped: self.untyped.clone(), entity: PhantomData }
    }
}

impl<E> fmt::Debug for Query<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.untyped.fmt(f)
    }
}

impl<E> fmt::Debug for Found<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.untyped.fmt(f)
    }
}
