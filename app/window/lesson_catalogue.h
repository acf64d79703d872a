#pragma once

#include <QString>
#include <vector>

#include "core/support/result.h"

namespace hloscope {

// A session file of resources/lessons, called NN-name.hloscope.
struct BundledLesson {
  QString path, name, title, summary;
};

const std::vector<BundledLesson>& bundledLessons();  // in the order of the course

// By its name or its number from 1. The error lists the names.
Result<BundledLesson> findLesson(const QString& choice);

}  // namespace hloscope
