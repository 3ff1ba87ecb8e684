package io.github.coreml4j.spring;

import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.boot.io.ApplicationResourceLoader;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ResourceLoader;
import org.springframework.core.type.AnnotationMetadata;

/** Registers a bean for each configured model, unless the application has one of that name. */
final class ModelBeans implements ImportBeanDefinitionRegistrar {
  private static final Logger LOG = LoggerFactory.getLogger(ServedModel.class);

  private final Environment environment;
  private final ResourceLoader resources;

  ModelBeans(Environment environment, ClassLoader classLoader) {
    this.environment = environment;
    // Unlike a web context's loader, this takes a location without a prefix for a path.
    this.resources = ApplicationResourceLoader.get(classLoader);
  }

  @Override
  public void registerBeanDefinitions(AnnotationMetadata unused, BeanDefinitionRegistry registry) {
    BindHandler refusingTypos =
        new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
    Binder.get(environment)
        .bind("coreml4j.models", Bindable.mapOf(String.class, ModelProperties.class), refusingTypos)
        .orElseGet(Map::of)
        .forEach((name, properties) -> {
          if (registry.containsBeanDefinition(name)) {
            LOG.info("Not loading the model {}: the application has a bean of that name", name);
          } else {
            registry.registerBeanDefinition(name, definition(properties));
          }
        });
  }

  private RootBeanDefinition definition(ModelProperties properties) {
    RootBeanDefinition definition =
        new RootBeanDefinition(ServedModel.class, () -> new ServedModel(properties, resources));
    // Even an application with lazy beans must not report readiness before its models are warm.
    definition.setLazyInit(false);
    return definition;
  }
}
