//! For each side of a live entity: its trait, what that works on, and the dispatch of its calls.

#[doc(hidden)]
#[macro_export]
macro_rules! __server_part {
    (
        $behaviour:ident $properties:ident
        ($calls:ident, $module:ident, $side:ident, $entity:ident, $owner:literal)
        {$(
            #[call($position:literal, $name:literal, $case:ident $(, $ids:ident)?)]
            $(#[$meta:meta])*
            fn $function:ident(_: $arguments:ty $(,)?) $(-> $returns:ty)?;
        )*}
    ) => {
        #[doc = concat!("The part `", $owner, "` of a live one. It derefs to its properties.")]
        pub struct $side<'w>(rt::entity::Part<'w, $entity, rt::entity::side::$side>);

        impl<'w> rt::Deref for $side<'w> {
            type Target = rt::entity::Part<'w, $entity, rt::entity::side::$side>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl rt::DerefMut for $side<'_> {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        $crate::__moves! { $side }

        #[doc = concat!("What the part `", $owner, "` does.")]
        pub trait $behaviour: rt::Send + 'static {
            /// The part has come to life.
            fn created(&mut self, this: &mut $side<'_>) {}

            /// The part is about to end.
            fn destroying(&mut self, this: &mut $side<'_>) {}

            /// The client that owned the entity is gone, or has been given another.
            fn link_lost(&mut self, this: &mut $side<'_>) {}

            /// The session whose entity this is has begun, changed hands or ended. Only a `Node` has sessions.
            fn session_changed(&mut self, this: &mut $side<'_>, event: rt::entity::SessionEvent) {}

            /// A tick runs, and the part has asked to hear of each with `set_ticking`.
            fn each_tick(&mut self, this: &mut $side<'_>, elapsed: rt::Duration) {}

            /// The entity is about to move to another node. This behaviour's own fields do not travel, so
            /// write what must into properties.
            fn leaving(&mut self, this: &mut $side<'_>) {}

            /// The entity has come from another node, and this behaviour is new. `created` is not called.
            fn arrived(&mut self, this: &mut $side<'_>) {}

            $crate::__side_hooks! { $side }

            $(
                $(#[$meta])*
                #[doc = concat!("\nThe method `", $name, "`.")]
                fn $function(&mut self, this: &mut $side<'_>, arguments: $arguments) $(-> $returns)?;
            )*
        }

        impl rt::entity::HasPart<rt::entity::side::$side> for $entity {
            type Properties = $properties;
            type Part<'w> = $side<'w>;
            type Behaviour = dyn $behaviour;
            type Call = $calls;

            fn properties(&self) -> &$properties {
                &self.$module
            }

            fn properties_mut(&mut self) -> &mut $properties {
                &mut self.$module
            }

            fn wrap(part: rt::entity::Part<'_, Self, rt::entity::side::$side>) -> $side<'_> {
                $side(part)
            }

            fn hook(behaviour: &mut dyn $behaviour, this: &mut $side<'_>, hook: rt::entity::Hook) {
                match hook {
                    rt::entity::Hook::Created => behaviour.created(this),
                    rt::entity::Hook::Destroying => behaviour.destroying(this),
                    rt::entity::Hook::LinkLost => behaviour.link_lost(this),
                    rt::entity::Hook::SessionChanged(event) => behaviour.session_changed(this, event),
                    rt::entity::Hook::EachTick { elapsed } => behaviour.each_tick(this, elapsed),
                    rt::entity::Hook::Leaving => behaviour.leaving(this),
                    rt::entity::Hook::Arrived => behaviour.arrived(this),
                    _ => $crate::__side_hooks!($side, behaviour, this, hook),
                }
            }

            fn call(
                behaviour: &mut dyn $behaviour,
                this: &mut $side<'_>,
                call: $calls,
            ) -> rt::entity::Returned {
                match call {$(
                    $calls::$case(arguments) => {
                        let outcome = $behaviour::$function(behaviour, this, arguments.into());
                        rt::entity::Outcome::into_returned(outcome)
                    }
                )*}
            }
        }
    };
}

/// The hooks that only the parts of one side have, and their dispatch.
#[doc(hidden)]
#[macro_export]
macro_rules! __side_hooks {
    (Base) => {
        /// A call of a durable method that the entity has made has had no effect, and never will. This is
        /// where a sender refunds. If no behaviour of the entity has this hook, a warning is logged.
        fn call_failed(&mut self, this: &mut Base<'_>, failed: &rt::entity::FailedCall) {
            this.world_mut().pass_failed_call();
        }
    };
    (Base, $behaviour:ident, $this:ident, $hook:ident) => {
        if $hook == rt::entity::Hook::CallFailed {
            if let rt::Option::Some(failed) = $this.world().failed_call() {
                $behaviour.call_failed($this, &failed);
            }
        }
    };
    (Cell) => {
        /// Another entity has come into a trigger that the part has added with `add_trigger`.
        fn entered_trigger(
            &mut self,
            this: &mut Cell<'_>,
            trigger: rt::entity::TriggerId,
            other: rt::entity::EntityId,
        ) {
        }

        /// An entity that had entered the trigger is no longer inside. It may have ended.
        fn left_trigger(
            &mut self,
            this: &mut Cell<'_>,
            trigger: rt::entity::TriggerId,
            other: rt::entity::EntityId,
        ) {
        }
    };
    (Cell, $behaviour:ident, $this:ident, $hook:ident) => {
        match $hook {
            rt::entity::Hook::EnteredTrigger { trigger, other } => {
                $behaviour.entered_trigger($this, trigger, other)
            }
            rt::entity::Hook::LeftTrigger { trigger, other } => {
                $behaviour.left_trigger($this, trigger, other)
            }
            _ => {}
        }
    };
}

/// Through `DerefMut` alone, `this.move_to(this.pose().position)` would not compile.
#[doc(hidden)]
#[macro_export]
macro_rules! __moves {
    (Base) => {};
    (Cell) => {
        impl Cell<'_> {
            /// Moves the entity. Other clients see that if its position is volatile.
            #[inline]
            pub fn move_to(&mut self, position: [f32; 3]) {
                self.0.move_to(position);
            }

            /// Sets the entity's yaw, pitch and roll.
            #[inline]
            pub fn turn_to(&mut self, direction: [f32; 3]) {
                self.0.turn_to(direction);
            }

            /// Sets the entity's whole pose, and tells each client that has it in view.
            pub fn teleport(&mut self, to: rt::entity::Pose) {
                self.0.teleport(to);
            }

            /// Has `entered_trigger` and `left_trigger` called for others that cross `radius`.
            pub fn add_trigger(&mut self, radius: f32) -> rt::entity::TriggerId {
                self.0.add_trigger(radius)
            }

            /// Adds a trigger that notices only the entity called `only` and its heirs.
            pub fn add_trigger_for(&mut self, only: &str, radius: f32) -> rt::entity::TriggerId {
                self.0.add_trigger_for(only, radius)
            }

            /// Removes a trigger. It is `false` if the trigger was gone already.
            pub fn remove_trigger(&mut self, trigger: rt::entity::TriggerId) -> bool {
                self.0.remove_trigger(trigger)
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __client_part {
    (
        $behaviour:ident $properties:ident
        ($calls:ident, $module:ident, $side:ident, $entity:ident, $owner:literal)
        {$(
            #[call($position:literal, $name:literal, $case:ident $(, $ids:ident)?)]
            $(#[$meta:meta])*
            fn $function:ident(_: $arguments:ty $(,)?);
        )*}
    ) => {
        #[doc = concat!("A client's copy of a `", stringify!($entity), "`. It derefs to its properties.")]
        pub type Client<'r> = rt::entity::Replica<'r, $entity>;

        #[doc = concat!("What a `", stringify!($entity), "` does on a client.")]
        pub trait $behaviour: rt::Send + 'static {
            /// The entity has come into view, or become this client's own.
            fn entered(&mut self, this: &Client<'_>) {}

            /// The entity is about to go.
            fn left(&mut self, this: &Client<'_>) {}

            /// A property has a new value.
            fn changed(&mut self, this: &Client<'_>, property: Changed) {}

            /// The entity has a new position or direction.
            fn moved(&mut self, this: &Client<'_>) {}

            $(
                $(#[$meta])*
                #[doc = concat!("\nThe method `", $name, "`.")]
                fn $function(&mut self, this: &Client<'_>, arguments: $arguments);
            )*
        }

        impl rt::entity::Replicated for $entity {
            type Properties = $properties;
            type Behaviour = dyn $behaviour;
            type Call = $calls;

            fn notify(
                behaviour: &mut dyn $behaviour,
                this: &Client<'_>,
                event: rt::entity::ReplicaEvent,
            ) {
                match event {
                    rt::entity::ReplicaEvent::Entered => behaviour.entered(this),
                    rt::entity::ReplicaEvent::Left => behaviour.left(this),
                    rt::entity::ReplicaEvent::Moved => behaviour.moved(this),
                    rt::entity::ReplicaEvent::Changed(position) => {
                        if let Some(property) = Changed::at(position) {
                            behaviour.changed(this, property);
                        }
                    }
                }
            }

            fn call(behaviour: &mut dyn $behaviour, this: &Client<'_>, call: $calls) {
                match call {$(
                    $calls::$case(arguments) => $behaviour::$function(behaviour, this, arguments.into()),
                )*}
            }
        }
    };
}
