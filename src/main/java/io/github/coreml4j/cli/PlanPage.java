package io.github.coreml4j.cli;

import static io.github.coreml4j.cli.PlanReport.groups;
import static io.github.coreml4j.cli.Preview.count;
import static io.github.coreml4j.cli.Preview.percent;
import static java.util.Objects.requireNonNull;

import io.github.coreml4j.ComputePlan.Step;
import io.github.coreml4j.ComputePlan.Total;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A plan as one web page, which runs no script and loads nothing. */
final class PlanPage {
  private static final int SHOWN_BARS = 8;

  private final PlanReport report;
  private final List<Step> listed;

  /** Without estimates, every operation weighs the same. */
  private final boolean costed;

  /** By identity, since two steps of a pipeline may be equal. */
  private final IdentityHashMap<Step, Integer> numbers = new IdentityHashMap<>();

  PlanPage(PlanReport report) {
    this.report = report;
    this.listed =
        report.plan.steps().stream().filter(step -> !PlanReport.isConstant(step)).toList();
    this.costed = Total.of(report.placed).cost().orElse(0) > 0;
    listed.forEach(step -> numbers.put(step, numbers.size() + 1));
  }

  String html() {
    return Html.of(
            """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <title>%s: compute plan</title>
            <style>%s</style>
            <main>
            <header><p>Plan on %s &middot; compute units %s</p><h1>%1$s</h1>
            <p class="verdict %s">%s</p></header>
            %s%s
            </main>
            </html>
            """,
            report.model,
            style(),
            ModelFlags.spelling(report.engine),
            ModelFlags.spelling(report.units),
            report.fallbacks().isEmpty() ? "" : "warning",
            report.verdict(),
            report.placed.isEmpty()
                ? Html.EMPTY
                : Html.of("%s%s%s%s", places(), order(), fallbacks(), rankings()),
            operations())
        .toString();
  }

  private static Html style() {
    try (InputStream css = requireNonNull(PlanPage.class.getResourceAsStream("plan.css"))) {
      return Html.of(new String(css.readAllBytes(), StandardCharsets.UTF_8).replace("%", "%%"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Html places() {
    long unestimated = report.placed.stream().filter(step -> step.cost().isEmpty()).count();
    String note =
        !costed
            ? "The engine gives no costs for this model, so the bars count operations."
            : "Shares of the cost as the engine estimates it, not as measured."
                + (unestimated == 0
                    ? ""
                    : " They leave out "
                        + count(unestimated, "operation")
                        + " without an estimate.");
    return Html.of(
        """
        <section><h2>Where it runs</h2><p class="note">%s</p>
        <div class="bar whole">%s</div><ul class="legend">%s</ul></section>
        """,
        note,
        segments(report.placed, weight(report.placed)),
        Html.each(
            groups(report.placed, PlanReport::place),
            group ->
                Html.of(
                    "<li><b>%s</b>%s<small>%s</small></li>",
                    percent(OptionalDouble.of(weight(group) / weight(report.placed))),
                    badge(group.get(0)),
                    count(group.size(), "operation"))));
  }

  /** A column for each operation, over a band that shows even those that cost nothing. */
  private Html order() {
    List<Step> steps = report.placed;
    if (steps.size() == 1) {
      return Html.EMPTY;
    }
    double tallest = steps.stream().mapToDouble(this::weight).max().orElseThrow();
    List<Integer> positions = IntStream.range(0, steps.size()).boxed().toList();
    long handOvers =
        positions.stream()
            .filter(i ->
                i > 0 && !PlanReport.place(steps.get(i)).equals(PlanReport.place(steps.get(i - 1))))
            .count();
    return Html.of(
        """
        <section><h2>In program order</h2><p class="note">%s%s</p>
        <svg class="order %s" viewBox="0 %s %s %s" preserveAspectRatio="none" aria-hidden="true">
        %s</svg></section>
        """,
        costed
            ? "A column is an operation; the tallest has "
                + percent(OptionalDouble.of(tallest))
                + " of the cost. "
            : "",
        handOvers == 0
            ? "The work stays in one place."
            : "The work changes place " + count(handOvers, "time") + ".",
        costed ? "" : "flat",
        costed ? 0 : 103,
        steps.size(),
        costed ? 115 : 12,
        Html.each(positions, i -> column(steps.get(i), i, 100 * weight(steps.get(i)) / tallest)));
  }

  private Html column(Step step, int position, double height) {
    return Html.of(
        """
        <a href="#op%s" tabindex="-1" class="%s"><title>%s %s: %s on %s</title><path class="hit" d="M%s 0h1v115h-1z"/>\
        <path d="M%7$s 100h1v-%sh-1zM%7$s 103h1v12h-1z"/></a>
        """,
        number(step),
        colour(step),
        step.type(),
        step.output(),
        percent(step.cost()),
        PlanReport.place(step),
        position,
        decimal(height));
  }

  private Html rankings() {
    Html types =
        ranking(
            "By type",
            groups(report.placed, Step::type),
            group ->
                Html.of(
                    "<bdi>%s</bdi> <small>&times;%s</small>", group.get(0).type(), group.size()));
    Html costliest =
        ranking(
            "Costliest operations",
            groups(report.placed, this::number),
            group -> Html.of("%s <small>%s</small>", link(group.get(0)), group.get(0).type()));
    List<List<Step>> parts = groups(report.placed, Step::function);
    Html byPart =
        ranking("By part", parts, group -> Html.of("<bdi>%s</bdi>", group.get(0).function()));
    return Html.of(
        "<div class=\"columns\">%s%s%s</div>\n",
        parts.size() > 1 ? byPart : Html.EMPTY, types, costed ? costliest : Html.EMPTY);
  }

  private Html ranking(String title, List<List<Step>> groups, Function<List<Step>, Html> label) {
    double longest = weight(groups.get(0));
    List<Step> rest = groups.stream().skip(SHOWN_BARS).flatMap(List::stream).toList();
    return Html.of(
        "<section><h2>%s</h2><ol class=\"ranking\">%s</ol>%s</section>\n",
        title,
        Html.each(
            groups.stream().limit(SHOWN_BARS).toList(),
            group ->
                Html.of(
                    "<li><span>%s</span><div class=\"bar\">%s</div><b>%s</b></li>\n",
                    label.apply(group), segments(group, longest), amount(group))),
        rest.isEmpty()
            ? Html.EMPTY
            : Html.of(
                "<p class=\"note\">%s more: %s</p>", groups.size() - SHOWN_BARS, amount(rest)));
  }

  private Html fallbacks() {
    List<List<Step>> groups =
        groups(
            report.fallbacks(),
            step -> List.of(step.type(), PlanReport.place(step), report.fallback(step)));
    if (groups.isEmpty()) {
      return Html.EMPTY;
    }
    return Html.of(
        """
        <section><h2>What fell back</h2><div class="scroll" tabindex="0"><table class="fallbacks">
        <thead><tr><th class="number">Cost<th>Type<th class="number">Count<th>Runs on<th>Why<th>First</thead>
        %s</table></div></section>
        """,
        Html.each(groups, this::fallbackRow));
  }

  private Html fallbackRow(List<Step> group) {
    Step first = group.get(0);
    return Html.of(
        "<tr><td class=\"number\">%s<td>%s<td class=\"number\">&times;%s<td>%s<td>%s<td class=\"name\">%s\n",
        percent(Total.of(group).cost()),
        first.type(),
        group.size(),
        badge(first),
        report.fallback(first).orElseThrow(),
        link(first));
  }

  private Html operations() {
    int constants = report.plan.steps().size() - listed.size();
    return Html.of(
        """
        <section><h2>Every operation</h2><p class="note">%s%s</p>%s
        <div class="scroll" tabindex="0"><table class="steps">
        <thead><tr><th class="number">#<th class="number">Cost<th>Type<th>Runs on<th>Output<th>Function<th>Supported on</thead>
        %s</table></div></section>\
        """,
        constants == 0 ? "" : "Without the " + count(constants, "constant") + ". ",
        listed.size() == report.placed.size()
            ? ""
            : "One without a device does no work of its own, or the engine does not say where it runs.",
        report.fallbacks().isEmpty()
            ? Html.EMPTY
            : Html.of(
                "<input type=\"checkbox\" id=\"only\"><label for=\"only\">Only what fell back</label>"),
        Html.each(listed, this::operationRow));
  }

  private Html operationRow(Step step) {
    return Html.of(
        "<tr id=\"op%s\" class=\"%s\"><td class=\"number\">%1$s<td class=\"number\">%s<td>%s<td>%s%s<td class=\"name\">%s<td>%s<td>%s\n",
        number(step),
        step.preferred().isPresent()
            ? report.fallback(step).map(reason -> "fell").orElse("")
            : "idle",
        percent(step.cost()),
        step.type(),
        step.preferred().isPresent() ? badge(step) : "-",
        report
            .fallback(step)
            .map(reason -> Html.of(" <em title=\"%s\">fell back</em>", reason))
            .orElse(Html.EMPTY),
        step.output(),
        step.function(),
        String.join(", ", PlanReport.supported(step)));
  }

  /** Returns a bar's coloured parts, where {@code full} is the weight that would fill it. */
  private Html segments(List<Step> steps, double full) {
    return Html.each(
        groups(steps, PlanReport::place),
        group ->
            Html.of(
                "<i class=\"%s\" style=\"width:%s%%\"></i>",
                colour(group.get(0)), decimal(100 * weight(group) / full)));
  }

  private Html badge(Step step) {
    return Html.of("<span class=\"place %s\">%s</span>", colour(step), PlanReport.place(step));
  }

  private Html link(Step step) {
    return Html.of(
        "<a href=\"#op%s\" title=\"%s\"><bdi>%2$s</bdi></a>", number(step), step.output());
  }

  /** Returns the style sheet's class: warm colours are for what fell back. */
  private String colour(Step step) {
    String place = step.backend().equals(PlanReport.CLASSIC) ? "classic" : PlanReport.device(step);
    return report.fallback(step).isPresent() ? place + " back" : place;
  }

  private int number(Step step) {
    return requireNonNull(numbers.get(step));
  }

  private String amount(List<Step> steps) {
    return costed ? percent(Total.of(steps).cost()) : Integer.toString(steps.size());
  }

  private double weight(List<Step> steps) {
    return steps.stream().mapToDouble(this::weight).sum();
  }

  private double weight(Step step) {
    return costed ? step.cost().orElse(0) : 1;
  }

  private static String decimal(double value) {
    return Double.toString(Math.round(value * 100) / 100.0);
  }
}
