package example.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The page in headless Chromium, with a model that a property names. */
class PageIT {
  private static final String MARKUP = "<hr>7";
  private static final String TOP_LABEL = "#labels li:first-child .label";

  private static Service service;
  private static ChromeDriver browser;

  @BeforeAll
  static void start(@TempDir Path scratch) throws IOException {
    ChromeOptions options = new ChromeOptions().setBinary(program("chromium"));
    ChromeDriverService driver =
        new ChromeDriverService.Builder().usingDriverExecutable(program("chromedriver")).build();
    options.addArguments(
        "--headless",
        "--window-size=900,800",
        "--disable-gpu",
        "--disable-quic",
        "--disable-dev-shm-usage",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      // Chromium refuses to start as root with its sandbox.
      options.addArguments("--no-sandbox");
    }
    Path model = scratch.resolve("Other.mlpackage");
    Digits.writeModel(model, MARKUP);
    service =
        new Service(
            scratch, "-XX:TieredStopAtLevel=1", "-Dcoreml4j.models.classifier.location=" + model);
    browser = new ChromeDriver(driver, options);
  }

  /** A missing program fails the tests in CI on Linux, and skips them elsewhere. */
  private static File program(String name) {
    Optional<File> found =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getenv("PATH"))
            .map(folder -> new File(folder, name))
            .filter(File::canExecute)
            .findFirst();
    if (found.isEmpty()) {
      System.err.println("Cannot test the page: " + name + " is not installed.");
      assumeTrue(System.getenv("CI") != null && System.getProperty("os.name").equals("Linux"));
    }
    return found.orElseThrow();
  }

  @AfterAll
  static void stop() {
    try (Service running = service) {
      if (browser != null) {
        browser.quit();
      }
    }
  }

  @BeforeEach
  void open() {
    browser.get(service.root().toString());
  }

  private static void expect(String selector, String text) {
    await()
        .atMost(Service.PATIENCE)
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(browser.findElement(By.cssSelector(selector)).getText()).contains(text));
  }

  private static void choose(Path file) {
    browser.findElement(By.id("file")).sendKeys(file.toString());
  }

  @Test
  void aSampleShowsItsTopLabels() throws IOException {
    browser.findElement(By.cssSelector("img[alt=three]")).click();

    expect(TOP_LABEL, "three");
    assertThat(browser.findElements(By.cssSelector("#labels li"))).hasSize(5);
    Files.write(Path.of("target/page.png"), browser.getScreenshotAs(OutputType.BYTES));
  }

  @Test
  void aDroppedFilesNameAndTheModelsLabelsStayText() {
    browser.executeScript(
        """
        const name = arguments[0];
        return fetch("samples/seven.png").then((response) => response.blob()).then((contents) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([contents], name));
          const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
          document.getElementById("target").dispatchEvent(drop);
        });
        """,
        "<hr>.png");

    expect(TOP_LABEL, MARKUP);
    expect("#name", "<hr>.png");
    assertThat(browser.findElements(By.tagName("hr"))).isEmpty();
  }

  @Test
  void aBadFileReplacesTheLabelsWithTheReason(@TempDir Path folder) throws IOException {
    choose(Digits.sample("five"));
    expect(TOP_LABEL, "five");
    choose(Files.writeString(folder.resolve("letter.png"), "Dear reader"));

    expect("#status.failed", "JPEG");
    assertThat(browser.findElements(By.cssSelector("#labels li"))).isEmpty();
    Files.write(Path.of("target/page-refusal.png"), browser.getScreenshotAs(OutputType.BYTES));
  }
}
