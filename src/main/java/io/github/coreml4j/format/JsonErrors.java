package io.github.coreml4j.format;

import com.google.gson.JsonParseException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words for Gson's errors, whose own text gives advice that is meant for programmers. */
public final class JsonErrors {
  private static final Pattern POSITION = Pattern.compile("line \\d+ column \\d+");

  private JsonErrors() {}

  public static String describe(JsonParseException error) {
    Matcher position = POSITION.matcher(String.valueOf(error.getMessage()));
    return "not valid JSON" + (position.find() ? " at " + position.group() : "") + ".";
  }
}
