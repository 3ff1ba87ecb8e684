package example.service;

import io.github.coreml4j.Classification;
import io.github.coreml4j.FeatureType;
import io.github.coreml4j.Image;
import io.github.coreml4j.ModelDescription;
import io.github.coreml4j.spring.ServedModel;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ClassifierController {
  private static final int LABELS = 5;

  private final ServedModel classifier;
  private final Uploads uploads;
  private final String imageInput;

  ClassifierController(@Qualifier("classifier") ServedModel classifier, Uploads uploads) {
    this.classifier = classifier;
    this.uploads = uploads;
    this.imageInput = imageInputOf(classifier.description());
  }

  private static String imageInputOf(ModelDescription model) {
    return model.inputs().stream()
        .filter(
            input -> input.type() instanceof FeatureType.Picture && model.classifier().isPresent())
        .findFirst()
        .orElseThrow(() ->
            new IllegalArgumentException(
                "coreml4j.models.classifier.location must name a classifier of images."))
        .name();
  }

  /** The body is an image file. The request's thread is free while the model works. */
  @PostMapping("/classify")
  CompletableFuture<List<Classification>> classify(InputStream body) throws IOException {
    return uploads
        .admit(body, file -> classifier.predict(Map.of(imageInput, Image.read(file))))
        .thenApply(prediction -> prediction.top(LABELS));
  }

  /** Switches to whatever lies at the model's location now. No request is lost. */
  @PostMapping("/reload")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void reload() {
    classifier.reload();
  }
}
