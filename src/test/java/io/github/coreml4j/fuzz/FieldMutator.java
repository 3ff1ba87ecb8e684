package io.github.coreml4j.fuzz;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.github.coreml4j.format.proto.ModelSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Changes one field of a specification, so that it still parses. */
final class FieldMutator {
  /** One value of a field, in the message that a parent site holds, or else in the root. */
  private record Site(@Nullable Site parent, FieldDescriptor field, int index, Object value) {}

  // The values that each field has in any seed.
  private final Map<FieldDescriptor, List<Object>> known = new HashMap<>();

  FieldMutator(List<ModelSpec.Model> seeds) {
    seeds.forEach(seed ->
        visit(
            seed,
            null,
            site -> known.computeIfAbsent(site.field, f -> new ArrayList<>()).add(site.value)));
  }

  private static void visit(Message message, @Nullable Site parent, Consumer<Site> visitor) {
    message
        .getAllFields()
        .forEach((field, held) -> {
          List<?> values = field.isRepeated() ? (List<?>) held : List.of(held);
          for (int i = 0; i < values.size(); i++) {
            Site site = new Site(parent, field, i, values.get(i));
            visitor.accept(site);
            if (site.value instanceof Message child) {
              visit(child, site, visitor);
            }
          }
        });
  }

  /** Every field has the same chance, however many values it has. Numbers have four times that. */
  ModelSpec.Model mutate(ModelSpec.Model model, Dice dice) {
    Map<FieldDescriptor, List<Site>> sites = new LinkedHashMap<>();
    visit(model, null, site -> sites.computeIfAbsent(site.field, f -> new ArrayList<>()).add(site));
    List<List<Site>> fields = new ArrayList<>();
    sites.forEach((field, own) ->
        fields.addAll(Collections.nCopies(own.get(0).value instanceof Number ? 4 : 1, own)));
    if (fields.isEmpty()) {
      return model;
    }
    List<Site> peers = dice.pick(fields);
    Site site = dice.pick(peers);
    Message.Builder owner = ownerOf(site, model);
    if (dice.oneIn(8)) {
      removeOrRepeat(owner, site, dice);
    } else if (site.value instanceof String && dice.oneIn(2)) {
      set(owner, site, dice.pick(peers).value);
    } else {
      set(owner, site, changed(site.field, site.value, dice));
    }
    for (Site above = site.parent; above != null; above = above.parent) {
      owner = set(ownerOf(above, model), above, built(owner));
    }
    return (ModelSpec.Model) built(owner);
  }

  /** A map keeps entries of one key until it is copied, and their indices would then change. */
  private static Message built(Message.Builder owner) {
    return owner.build().toBuilder().build();
  }

  private static Message.Builder ownerOf(Site site, Message root) {
    return (site.parent == null ? root : (Message) site.parent.value).toBuilder();
  }

  private static Message.Builder set(Message.Builder owner, Site site, Object value) {
    return site.field.isRepeated()
        ? owner.setRepeatedField(site.field, site.index, value)
        : owner.setField(site.field, value);
  }

  private static void removeOrRepeat(Message.Builder owner, Site site, Dice dice) {
    if (!site.field.isRepeated()) {
      owner.clearField(site.field);
    } else if (dice.oneIn(2)) {
      owner.addRepeatedField(site.field, site.value);
    } else {
      List<?> rest = new ArrayList<>((List<?>) owner.getField(site.field));
      rest.remove(site.index);
      owner.setField(site.field, rest);
    }
  }

  private Object changed(FieldDescriptor field, Object old, Dice dice) {
    return switch (field.getJavaType()) {
      case INT -> (Object) (int) dice.integer((Integer) old);
      case LONG -> (Object) dice.integer((Long) old);
      case FLOAT -> (Object) (float) dice.real((Float) old);
      case DOUBLE -> (Object) dice.real((Double) old);
      case BOOLEAN -> !(Boolean) old;
      case ENUM -> dice.pick(field.getEnumType().getValues());
      case BYTE_STRING -> ByteString.copyFrom(dice.damage(((ByteString) old).toByteArray()));
      case STRING -> borrowed(field, old, dice);
      case MESSAGE ->
          dice.oneIn(3) ? borrowed(field, old, dice) : withAnyField((Message) old, dice);
    };
  }

  private Object borrowed(FieldDescriptor field, Object old, Dice dice) {
    return dice.pick(known.getOrDefault(field, List.of(old)));
  }

  /** Reaches the fields that are not set. */
  private Message withAnyField(Message message, Dice dice) {
    List<FieldDescriptor> fields = message.getDescriptorForType().getFields();
    if (fields.isEmpty()) {
      return message;
    }
    FieldDescriptor field = dice.pick(fields);
    if (!field.isRepeated()) {
      return built(
          message.toBuilder().setField(field, changed(field, message.getField(field), dice)));
    }
    return known.containsKey(field)
        ? built(message.toBuilder().addRepeatedField(field, dice.pick(known.get(field))))
        : message;
  }
}
