//! A store for a schema that has no generated types, with rows as JSON.

use serde_json::{Map, Value};
use xmldef_rt::descriptor::Descriptor;
use xmldef_rt::descriptor::tables::{DatabaseSchema, Origin};
use xmldef_rt::dynamic::{DescriptorRegistry, MessageType, XmldefBodyCodec};
use xmldef_rt::entity::{EntityValues, Schema};
use xmldef_rt::store::{RowId, Store, StoreError, StoreErrorKind};

use super::Database;

/// One release of a game, at work on the table of one entity.
pub struct Server {
    pub store: Store,
    schema: Schema,
    entity: String,
    /// A number of the pose has no type.
    columns: Vec<(String, Option<MessageType>)>,
}

impl Server {
    /// Opens the table of `Hero`, which must need no consent.
    pub async fn open(database: &Database, descriptor: &Descriptor) -> Self {
        Self::open_entity(&database.url, descriptor, "Hero", "").await.unwrap()
    }

    /// The message with which the database asks for consent, which it must.
    pub async fn refusal(database: &Database, descriptor: &Descriptor) -> String {
        let error = Store::open(&database.url, &descriptor.to_binary()).await.unwrap_err();
        assert_eq!(error.kind(), StoreErrorKind::NeedsConsent, "{error}");
        error.to_string()
    }

    /// Opens the table of `Hero` with the consent that the database must ask for.
    pub async fn open_with_consent(
        database: &Database,
        descriptor: &Descriptor,
    ) -> Result<Self, StoreError> {
        let message = Self::refusal(database, descriptor).await;
        Self::open_entity(&database.url, descriptor, "Hero", consent_in(&message)).await
    }

    pub async fn open_entity(
        url: &str,
        descriptor: &Descriptor,
        entity: &str,
        consent: &str,
    ) -> Result<Self, StoreError> {
        let store = Store::open_with_consent(url, &descriptor.to_binary(), consent).await?;
        let codec = XmldefBodyCodec::new(&DescriptorRegistry::new(descriptor.clone()).unwrap());
        let tables = DatabaseSchema::new(descriptor).tables;
        let mut columns = Vec::new();
        for column in tables.into_iter().find(|table| table.name == entity).unwrap().columns {
            let ty = match column.origin {
                Origin::Property { member, .. } => codec.member_type(&member),
                Origin::Pose(_) => None,
                Origin::Note => continue,
            };
            columns.push((column.name, ty));
        }
        Ok(Self { store, schema: schema_of(descriptor), entity: entity.into(), columns })
    }

    /// A property that `values` leaves out is zero.
    pub async fn create(&self, values: Value) -> Result<i64, StoreError> {
        let mut entity = self.defaults();
        for (name, ty) in &self.columns {
            let Some(ty) = ty else { continue };
            let value = values.get(name).map(|value| ty.read_json(value).unwrap().encode_to_vec());
            entity.set(position(&entity, name), &value.unwrap_or_default()).unwrap();
        }
        Ok(self.store.create_untyped(&entity).await?.id().0)
    }

    /// Loads a row, lets `change` edit it, and saves it.
    pub async fn edit(&self, id: i64, change: impl FnOnce(&mut EntityValues)) {
        let loaded = self.store.load_untyped(RowId(id), self.defaults()).await;
        let (row, mut entity) = loaded.unwrap().unwrap();
        change(&mut entity);
        row.save_untyped(&entity).await.unwrap();
    }

    /// Saves another value of one property.
    pub async fn set(&self, id: i64, property: &str, value: Value) {
        let (_, ty) = self.columns.iter().find(|(name, _)| name == property).unwrap();
        let bytes = ty.as_ref().unwrap().read_json(&value).unwrap().encode_to_vec();
        self.edit(id, |entity| entity.set(position(entity, property), &bytes).unwrap()).await;
    }

    fn defaults(&self) -> EntityValues {
        self.schema.new_values(&self.entity).unwrap()
    }

    pub async fn load(&self, id: i64) -> Value {
        self.try_load(id).await.unwrap()
    }

    pub async fn try_load(&self, id: i64) -> Result<Value, StoreError> {
        let (_, entity) = self.store.load_untyped(RowId(id), self.defaults()).await?.unwrap();
        let mut values = Map::new();
        for (name, ty) in &self.columns {
            if let Some(ty) = ty {
                let bytes = entity.get(position(&entity, name)).unwrap();
                values.insert(name.clone(), ty.decode(&bytes).unwrap().to_json());
            }
        }
        Ok(values.into())
    }
}

pub fn schema_of(descriptor: &Descriptor) -> Schema {
    Schema::from_descriptor(&DescriptorRegistry::new(descriptor.clone()).unwrap(), "").unwrap()
}

pub fn position(entity: &EntityValues, property: &str) -> usize {
    entity.entity_type().property(property).unwrap()
}

/// The consent with which a message ends.
pub fn consent_in(message: &str) -> &str {
    message.rsplit('"').nth(1).unwrap()
}
