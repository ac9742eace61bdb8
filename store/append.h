#pragma once

#include "launch/append.h"
