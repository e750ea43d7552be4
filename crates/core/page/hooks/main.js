// Installs the hooks.

import { followCanvases } from './canvases.js';
import { followInput } from './causes.js';
import { divertClipboard } from './clipboard.js';
import { followExceptions } from './faults.js';
import { followMessages } from './messages.js';
import { followPorts } from './ports.js';
import {
  answerQuestions,
  channel,
  declineFilePickers,
  declinePasskeys,
  reportClosedRoots,
  reportDatabaseWrites,
  reportListeners,
  reportPermissions,
  reportPrinting,
  reportScriptedClicks,
} from './report.js';
import { followRequests } from './requests.js';
import { followServices } from './services.js';
import { followTimers } from './timers.js';
import { keepNames } from './wrap.js';

keepNames();
followInput();
followTimers();
followRequests();
followServices();
followMessages();
followPorts();
followExceptions();
followCanvases(channel);
declinePasskeys();
declineFilePickers();
divertClipboard();
reportPermissions();
reportPrinting();
reportDatabaseWrites();
reportListeners();
reportClosedRoots();
reportScriptedClicks();
answerQuestions();
